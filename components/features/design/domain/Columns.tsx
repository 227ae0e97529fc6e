import { ArrowUp, EyeOff, KeyRound, SlidersHorizontal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { placed } from '@/components/editor/form-places';
import { Button } from '@/components/ui/Button';
import { Capped } from '@/components/ui/Capped';
import { Select } from '@/components/ui/Field';
import {
  addColumn,
  FORMS,
  formOf,
  shortColumn,
  type Form,
} from '@/lib/core/authoring/domain/columns';
import { columnFields, keyOf, namesIn, textAt } from '@/lib/core/authoring/domain/outline';
import { omit, own } from '@/lib/core/collections';
import { inlineYaml, swapYamlItems } from '@/lib/core/format/edit-yaml';
import { valueAt, type JsonPath } from '@/lib/core/format/json-tree';
import { valueText } from '@/lib/core/format/values';
import { FAKER_EXAMPLES } from '@/lib/core/generate/rows/faker';
import { ChoiceButton, Choose, RemoveButton } from './Choose';
import { ConditionField } from './Condition';
import { SpeltOut, useDomain, useField, type Control, type ControlProps } from './context';
import styles from './Domain.module.css';
import {
  AddEntry,
  entriesOf,
  Fields,
  nesting,
  Problems,
  ROWS_SHOWN,
  type FieldSet,
} from './Fields';
import {
  CelField,
  ChoicesField,
  NumberField,
  PercentField,
  ProseField,
  Switch,
  TemplateField,
  TextField,
  YamlField,
} from './inputs';
import { NameField, Rename } from './names';

function boundsIn(unit: string): Control {
  return function Bounds({ path, label }) {
    const { value: from = 'today' } = useField([...path.slice(0, -1), 'from']);
    const { value } = useField(path);
    if (!Array.isArray(value) || value.length !== 2) return <YamlField path={path} label={label} />;
    return (
      <span className={styles.phrase}>
        <NumberField path={[...path, 0]} label={`${label}, least`} />
        to
        <NumberField path={[...path, 1]} label={`${label}, most`} />
        {unit} {path.at(-1) === 'days' && valueText(from)}
      </span>
    );
  };
}
export const BoundsField = boundsIn('');

function FakerField({ path, label }: ControlProps): ReactNode {
  const { value = '', set } = useField(path);
  return (
    <Choose
      label="What it looks like"
      trigger={
        <ChoiceButton aria-label={`${label}: ${valueText(value)}`}>{valueText(value)}</ChoiceButton>
      }
      options={() =>
        [...FAKER_EXAMPLES].map(([name, detail]) => ({
          label: name,
          detail,
          pick: () => set(name),
        }))
      }
    />
  );
}

function TemplatesField(props: ControlProps): ReactNode {
  const { value } = useField(props.path);
  return Array.isArray(value) ? <YamlField {...props} /> : <TemplateField {...props} />;
}

const typeFields = { type: { label: 'Type', control: NameField } };
const where = { label: 'Only rows where', control: ConditionField };
const step = { label: 'In steps of', control: NumberField };
const skew = { label: 'Mostly', control: NameField };

/** Each way to fill a column: its name, its main control, and the options that only it has. */
const LOOKS: Record<Form, [label: string, main?: Control, options?: FieldSet]> = {
  id: ['Id', TextField],
  link: [
    'Link to',
    NameField,
    {
      where,
      as: { label: 'Called', control: TextField },
      to: { label: 'Its column', control: TextField },
    },
  ],
  one_of: ['One of', ChoicesField],
  fake: ['Believable', FakerField],
  text: ['Text', TemplatesField],
  range: ['Number', BoundsField, { step, skew }],
  money: ['Money', boundsIn('in whole units'), { step, skew }],
  days: [
    'Date',
    boundsIn('days from'),
    {
      from: { label: 'Not today, but', control: CelField },
      skew,
      weekends: { label: 'Weekends', control: Switch, placeholder: 'Saturdays and Sundays too' },
    },
  ],
  chance: ['Yes or no', PercentField],
  value: ['Computed', CelField],
  by: [
    'By case',
    CelField,
    { cases: { label: 'Cases', control: entriesOf('case', YamlField), shown: 'needed' } },
  ],
  total: ['Count of', NameField, { where, sum: { label: 'Adding up', control: CelField } }],
  fields: ['Object', YamlField],
  list: [
    'List',
    YamlField,
    {
      count: { label: 'How many', control: YamlField },
      keyed_by: { label: 'Keyed by', control: TextField },
    },
  ],
  type: ['Empty at first', NameField],
  currency: ['Currency'],
  version: ['Version'],
};
const OPTIONS: FieldSet = {
  hidden: { label: 'Hidden', control: Switch, shown: 'always', placeholder: 'Agents never see it' },
  nulls: { label: 'Empty in', control: PercentField },
  when: { label: 'Empty unless', control: ConditionField },
  unique: { label: 'Unique', control: Switch, placeholder: 'No two rows have the same' },
  description: { label: 'Description', control: ProseField },
};

/** How a column gets its values. */
export function ValueField({
  path,
  label,
  children,
}: ControlProps & { children?: ReactNode }): ReactNode {
  const { domain, known, write } = useDomain();
  const [isOpen, setOpen] = useState(false);
  const long = columnFields(valueAt(domain, path));
  const form = formOf(long);
  const [, Main, options] = LOOKS[form];
  const shown = Main ? [form] : ['fake', 'type', 'one_of', 'is'];
  const rest = omit(long, [...shown, 'hidden']);
  const reform = (next: Form): void => {
    const kept = Object.entries(long).filter(([name]) => own(OPTIONS, name));
    const type = textAt(known, ...path, 'type');
    const fresh =
      next === 'type' && type !== undefined ? { type } : FORMS[next](domain, String(path[1]));
    write([[path, shortColumn({ ...fresh, ...Object.fromEntries(kept) })]]);
    if (next === 'by') setOpen(true);
  };
  return (
    <SpeltOut path={path} long={long} shorten={shortColumn}>
      <div className={styles.value} {...placed(path)}>
        <Select
          label={`Kind of ${label}`}
          value={form}
          choices={Object.entries(LOOKS).map(([value, [name]]) => ({
            value: value as Form,
            label: name,
          }))}
          onChange={reform}
        />
        <div className={styles.control}>
          {Main && <Main path={[...path, form]} label={label} />}
          {!isOpen && Object.keys(rest).length > 0 && (
            <button type="button" className={styles.rest} onClick={() => setOpen(true)}>
              {inlineYaml(rest).slice(2, -2)}
            </button>
          )}
        </div>
        {form !== 'version' && (
          <Button
            variant="quiet"
            icon={SlidersHorizontal}
            className={styles.aside}
            label={`Options of ${label}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          />
        )}
      </div>
      {isOpen && (
        <div className={styles.options}>
          <Fields
            path={path}
            fields={{ ...options, ...OPTIONS, ...typeFields }}
            except={shown}
            isClosed
            isQuiet
          />
          {children}
        </div>
      )}
    </SpeltOut>
  );
}

export const ColumnsField = nesting(function Columns({ path }) {
  const { domain, write, edit } = useDomain();
  const table = String(path[1]);
  const names = namesIn(domain, ...path);
  const key = path.at(-1) === 'columns' ? keyOf(domain, table) : [];
  const add = (name: string): JsonPath => {
    write(addColumn(domain, [...path, name]));
    return [...path, name];
  };
  const row = (name: string, index: number): ReactNode => {
    const place = [...path, name];
    return (
      <div key={index} className={styles.column}>
        <span className={styles.columnName}>
          <Rename path={place} label={`Name of the column ${name}`} />
          {key.includes(name) && <KeyRound aria-label="Key" />}
          {valueAt(domain, [...place, 'hidden']) === true && <EyeOff aria-label="Hidden" />}
        </span>
        <ValueField path={place} label={name}>
          {index > 0 && (
            <Button
              variant="quiet"
              icon={ArrowUp}
              className={styles.add}
              onClick={() => edit((text) => swapYamlItems(text, path, index - 1))}
            >
              Move up
            </Button>
          )}
        </ValueField>
        <RemoveButton what={name} onClick={() => write([[place, undefined]])} />
        <Problems path={place} />
      </div>
    );
  };
  return (
    <div className={styles.columns}>
      <Capped items={names} limit={ROWS_SHOWN}>
        {(shown) => shown.map(row)}
      </Capped>
      <Problems path={path} except={names} />
      <AddEntry path={path} noun="column" isFree onAdd={add} />
    </div>
  );
});
