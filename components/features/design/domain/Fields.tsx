import { ArrowUp, CircleAlert } from 'lucide-react';
import { useState, type FocusEvent, type ReactNode } from 'react';
import { placed } from '@/components/editor/form-places';
import { Button } from '@/components/ui/Button';
import { Capped } from '@/components/ui/Capped';
import { descriptionAt, schemasAt } from '@/lib/core/authoring/domain/assist';
import { operandsAt } from '@/lib/core/authoring/domain/operands';
import { itemsAt, namesIn } from '@/lib/core/authoring/domain/outline';
import { namesAt, siteOf } from '@/lib/core/authoring/domain/sites';
import { own, unique } from '@/lib/core/collections';
import { swapYamlItems } from '@/lib/core/format/edit-yaml';
import { isJsonObject, type Json, type JsonObject } from '@/lib/core/format/json';
import { isWithin, valueAt, type JsonPath } from '@/lib/core/format/json-tree';
import { describeShapeProblem } from '@/lib/core/format/values';
import { AddButton, Choose, RemoveButton, type Option } from './Choose';
import { appending, useDomain, type Control, type ControlProps } from './context';
import styles from './Domain.module.css';
import { YamlField } from './inputs';
import { asName, Rename, takenNames } from './names';
import { DOMAIN_SCHEMA } from './schema';

export const ROWS_SHOWN = 60;
const PROBLEMS_SHOWN = 5;

export interface Field {
  label: string;
  control: Control;
  /** It shows even while it is absent. One that is `needed` is not removed when it is blank. */
  shown?: 'always' | 'needed';
  placeholder?: string;
  /** Its label goes above it. */
  isWide?: boolean;
}
export type FieldSet = Record<string, Field>;

/** The problems at a path, but for those within the parts named in `except`. */
export function Problems({
  path,
  except = [],
}: {
  path: JsonPath;
  except?: readonly (string | number)[];
}): ReactNode {
  const { domain, problems } = useDomain();
  const found = problems.filter(
    (one) => isWithin(one.path, path) && !except.includes(one.path[path.length] ?? ''),
  );
  // A field that is still to be filled in is no mistake.
  if (found.length > 0 && valueAt(domain, path) === '')
    return <p className={styles.needed}>Needed</p>;
  return found.slice(0, PROBLEMS_SHOWN).map((problem, index) => (
    <p key={index} className={styles.problem}>
      <CircleAlert />
      {describeShapeProblem({
        ...problem,
        path: problem.path.slice(
          Math.max(
            0,
            path.findLastIndex((step) => typeof step === 'string'),
          ),
        ),
      })}
    </p>
  ));
}

/** These show the problems of their own parts. */
const NESTING = new WeakSet<Control>();

export function nesting(control: Control): Control {
  NESTING.add(control);
  return control;
}

interface FieldsProps {
  path: JsonPath;
  fields: FieldSet;
  /** Those that are shown elsewhere, or do not apply. */
  except?: readonly string[];
  /** Offer only those in `fields`, and not all that the schema has. */
  isClosed?: boolean;
  /** An outer part shows the problems. */
  isQuiet?: boolean;
  /** The mapping's own problems are shown elsewhere. */
  isPartial?: boolean;
}

/** A mapping's fields. One that has no control here is edited as YAML, so none is out of reach. */
export function Fields(props: FieldsProps): ReactNode {
  const { path, fields, except = [], isClosed, isQuiet, isPartial } = props;
  const { domain, problems, write } = useDomain();
  const [opened, setOpened] = useState<string[]>([]);
  const value = valueAt(domain, path) ?? {};
  if (!isJsonObject(value)) return <AsYaml path={path} label={String(path.at(-1))} />;

  const possible = isClosed ? [] : schemasAt(DOMAIN_SCHEMA, path);
  const names = unique([
    ...Object.keys(fields),
    ...Object.keys(value),
    ...possible.flatMap((one) => namesIn(one, 'properties')),
  ]).filter((name) => !except.includes(name));
  const isShown = (name: string): boolean =>
    Object.hasOwn(value, name) ||
    opened.includes(name) ||
    own(fields, name)?.shown !== undefined ||
    (own(fields, name) !== undefined &&
      problems.some((one) => isWithin(one.path, [...path, name])));
  const open = (name: string): void => setOpened((all) => unique([...all, name]));
  const fieldOf = (name: string): Field => own(fields, name) ?? { label: name, control: YamlField };
  const more = (): Option[] =>
    names
      .filter((name) => !isShown(name))
      .map((name) => ({
        label: fieldOf(name).label,
        detail: descriptionAt(DOMAIN_SCHEMA, [...path, name])?.replace('A CEL expression.', ''),
        pick: () => (open(name), [...path, name]),
      }));

  return (
    <div className={styles.fields}>
      {!isQuiet && !isPartial && (
        <Problems path={path} except={[...names.filter(isShown), ...except]} />
      )}
      {names.filter(isShown).map((name) => {
        const { label, control: Control, shown, placeholder, isWide } = fieldOf(name);
        const place = [...path, name];
        // A blank stays in the text while it is typed in, so that the field keeps its place.
        const leave = ({ currentTarget, relatedTarget }: FocusEvent): void => {
          const isBlank = own(value, name) === '' && shown !== 'needed';
          if (isBlank && !currentTarget.contains(relatedTarget)) write([[place, undefined]]);
        };
        const remove = (): void => {
          setOpened((all) => all.filter((one) => one !== name));
          write([[place, undefined]]);
        };
        return (
          <div key={name} className={styles.field} data-wide={isWide} {...placed(place)}>
            <span className={styles.label} title={descriptionAt(DOMAIN_SCHEMA, place)}>
              {label}
            </span>
            <div className={styles.control} onFocus={() => open(name)} onBlur={leave}>
              <Control path={place} label={label} placeholder={placeholder} />
              {!isQuiet && !NESTING.has(Control) && <Problems path={place} />}
            </div>
            {shown === undefined && <RemoveButton what={label} onClick={remove} />}
          </div>
        );
      })}
      {!names.every(isShown) && (
        <Choose label="Add a field" options={more} trigger={<AddButton>More</AddButton>} />
      )}
    </div>
  );
}

/** For a value that is not of the kind that its control takes. */
function AsYaml(props: ControlProps): ReactNode {
  return (
    <>
      <YamlField {...props} />
      <Problems path={props.path} />
    </>
  );
}

export function fieldsOf(fields: FieldSet): Control {
  return nesting(function Group({ path }) {
    return <Fields path={path} fields={fields} />;
  });
}

interface AddEntryProps {
  path: JsonPath;
  noun: string;
  /** Whether any name will do, and not only those offered. */
  isFree: boolean;
  offered?: () => Option[];
  onAdd: ((name: string) => JsonPath | undefined) | ((name: string) => void);
  trigger?: ReactNode;
}

export function AddEntry({
  path,
  noun,
  isFree,
  offered,
  onAdd,
  trigger,
}: AddEntryProps): ReactNode {
  const { domain } = useDomain();
  const typed = (text: string): Option[] => {
    const name = asName(text, path);
    if (name === '' || takenNames(domain, path).includes(name)) return [];
    return [{ label: name, detail: `a new ${noun}`, pick: () => onAdd(name) ?? undefined }];
  };
  return (
    <Choose
      label={`New ${noun}`}
      options={offered ?? (() => [])}
      typed={isFree ? typed : undefined}
      prefersTyped={() => true}
      trigger={trigger ?? <AddButton aria-label={`Add ${noun}`}>{capital(noun)}</AddButton>}
    />
  );
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A mapping whose names are the user's own or, for `mentions`, are declared elsewhere. */
export function entriesOf(
  noun: string,
  Value: Control,
  {
    blank = '',
    mentions = false,
    adder,
  }: { blank?: Json; mentions?: boolean; adder?: ReactNode } = {},
): Control {
  return nesting(function Entries({ path, label }) {
    const { domain, write } = useDomain();
    if (!isJsonObject(valueAt(domain, path) ?? {})) return <AsYaml path={path} label={label} />;
    const names = namesIn(domain, ...path);
    const add = (name: string): JsonPath => {
      write([[[...path, name], blank]]);
      return [...path, name];
    };
    const offered = (): Option[] =>
      (mentions ? mentionable(domain, path) : [])
        .filter((name) => !names.includes(name))
        .map((name) => ({ label: name, pick: () => add(name) }));
    const row = (name: string): ReactNode => {
      const place = [...path, name];
      return (
        <div key={names.indexOf(name)} className={styles.entry}>
          {mentions ? (
            <span className={styles.label}>{name}</span>
          ) : (
            <Rename path={place} label={`Name of ${name}`} />
          )}
          <div className={styles.control} {...placed(place)}>
            <Value path={place} label={name} />
            {!NESTING.has(Value) && <Problems path={place} />}
          </div>
          <RemoveButton
            what={name}
            onClick={() => write([[names.length === 1 ? path : place, undefined]])}
          />
        </div>
      );
    };
    return (
      <>
        <Capped items={names} limit={ROWS_SHOWN}>
          {(shown) => shown.map(row)}
        </Capped>
        <Problems path={path} except={names} />
        {adder ?? (
          <AddEntry path={path} noun={noun} isFree={!mentions} offered={offered} onAdd={add} />
        )}
      </>
    );
  });
}

function mentionable(domain: JsonObject, path: JsonPath): string[] {
  const place = [...path, ''];
  if (siteOf(domain, place, true)?.kind !== 'expression') return namesAt(domain, place, true);
  const sources = operandsAt(domain, path).map(({ source }) => source);
  return sources.filter((source) => /^(?!policy\.)\w+\.\w+$/.test(source));
}

interface ListOptions {
  blank?: Json;
  /** Each item has several lines. */
  isBoxed?: boolean;
  isOrdered?: boolean;
  /** In place of the button that adds a blank one. */
  adder?: (props: ControlProps & { onAdd: (item: Json) => JsonPath }) => ReactNode;
}

/** A list, whose one item may stand alone. */
export function listOf(noun: string, Item: Control, options: ListOptions = {}): Control {
  const { blank = '', isBoxed, isOrdered, adder: Adder } = options;
  return nesting(function List({ path, label, placeholder }) {
    const { domain, write, edit } = useDomain();
    const items = itemsAt(domain, ...path);
    const add = (item: Json): JsonPath => {
      const [writes, place] = appending(domain, path, item);
      write(writes, place);
      return place;
    };
    const row = ([, place]: [Json, JsonPath], index: number): ReactNode => (
      <div key={index} className={styles.item} data-boxed={isBoxed} {...placed(place)}>
        <div className={styles.control}>
          <Item path={place} label={`${capital(noun)} ${index + 1}`} placeholder={placeholder} />
          {!NESTING.has(Item) && <Problems path={place} />}
        </div>
        <div>
          <RemoveButton
            what={`${noun} ${index + 1}`}
            onClick={() => write([[items.length === 1 ? path : place, undefined]])}
          />
          {isOrdered && index > 0 && (
            <Button
              variant="quiet"
              icon={ArrowUp}
              className={styles.aside}
              label={`Move ${noun} ${index + 1} up`}
              onClick={() => edit((text) => swapYamlItems(text, path, index - 1))}
            />
          )}
        </div>
      </div>
    );
    const isList = Array.isArray(valueAt(domain, path) ?? []);
    return (
      <>
        <Capped items={items} limit={ROWS_SHOWN}>
          {(shown) => shown.map(row)}
        </Capped>
        {isList && <Problems path={path} except={[...items.keys()]} />}
        {Adder ? (
          <Adder path={path} label={label} onAdd={add} />
        ) : (
          <AddButton aria-label={`Add ${noun}`} data-next onClick={() => add(blank)}>
            {capital(noun)}
          </AddButton>
        )}
      </>
    );
  });
}
