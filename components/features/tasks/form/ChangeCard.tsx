import { ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { placed } from '@/components/editor/form-places';
import { IdLink, RecordLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { ChoiceButton } from '@/components/ui/Button';
import { Card } from '@/components/ui/Page';
import { Scalar } from '@/components/values/Scalar';
import {
  afterChanges,
  removeChange,
  setChangeKey,
  type ChangeList,
  type ChangePart,
} from '@/lib/core/authoring/changes';
import { textOfValue, typedValue } from '@/lib/core/authoring/typed-value';
import { own } from '@/lib/core/collections';
import { conditionsIn } from '@/lib/core/format/change';
import { setJsonAt } from '@/lib/core/format/edit-json';
import type { Json, JsonObject } from '@/lib/core/format/json';
import { currencyOf, formatMoney } from '@/lib/core/format/money';
import { keyLabel, keyTexts, valueText } from '@/lib/core/format/values';
import type { ColumnKind } from '@/lib/core/tables/column';
import { useAnswer } from '@/lib/state/use-answer';
import { AddCondition, Conditions, RowCount } from './Conditions';
import { useForm } from './context';
import { AddButton, Marks, RemoveButton } from './controls';
import styles from './Form.module.css';
import { KeyPicker } from './KeyPicker';
import { NamePicker, PickerPopover } from './NamePicker';
import { ValueInput } from './ValueInput';

interface ChangeCardProps {
  list: ChangeList;
  part: ChangePart;
  isExpected: boolean;
}

export function ChangeCard({ list, part, isExpected }: ChangeCardProps): ReactNode {
  const { snapshot, outline, edit } = useForm();
  const { table, key, op, set, upsert, count } = part.change;
  const record = useAnswer('recordFields', {
    table,
    snapshot,
    key: key === undefined ? [] : keyTexts(key),
  });
  const stored = record.data?.rows[0];
  const seeds = list === outline.seedChanges ? [] : (outline.task.seed_changes ?? []);
  const row = op === 'insert' ? undefined : afterChanges(stored, part.change, seeds);
  const takesConditions = isExpected && list.shape === 'listed';
  const isNew =
    op === 'insert' || (upsert === true && op === 'update' && record.data !== undefined && !row);
  const label = key === undefined ? (op === 'insert' ? 'any key' : 'any rows') : keyLabel(key);
  const columns = Object.keys(set);
  const kindOf = (column: string): ColumnKind | undefined =>
    record.loading
      ? undefined
      : (record.data?.shape.columns.find(({ name }) => name === column)?.kind ?? 'json');

  const head = (
    <>
      <IdLink kind="table" id={table} />
      <PickerPopover
        label="Row"
        trigger={<ChoiceButton aria-label={`Row: ${label}`}>{label}</ChoiceButton>}
      >
        {(close) => (
          <KeyPicker
            table={table}
            op={isNew ? 'insert' : op}
            list={list}
            allowsAnyKey={isExpected}
            onPick={(picked) => {
              edit((text) => setChangeKey(text, list, part, picked));
              close();
            }}
          />
        )}
      </PickerPopover>
      {row && stored && key !== undefined && (
        <RecordLink record={{ table, key }} className={styles.open} aria-label={`Open ${label}`}>
          <ArrowUpRight />
        </RecordLink>
      )}
      {isNew && <Badge tone="ok">new row</Badge>}
      {op === 'delete' && <Badge tone="danger">deleted</Badge>}
      <span className="grow" />
      {list.shape !== 'inline' && (
        <RemoveButton
          what={`the change of ${label}`}
          remove={(text) => removeChange(text, list, part)}
        />
      )}
    </>
  );
  return (
    <Card
      role="group"
      aria-label={`${table} ${label}`}
      className={styles.card}
      head={head}
      {...placed(part.path)}
    >
      <div className={styles.body}>
        <Marks
          path={part.path}
          except={[
            ...columns.map((column) => [...part.setPath, column]),
            ...conditionsIn(part.change).map(({ list: held, name }) => [...part.path, held, name]),
          ]}
        />
        <RowCount part={part} />
        {columns.map((column) => (
          <FieldRow key={column} part={part} column={column} kind={kindOf(column)} row={row} />
        ))}
        <Conditions part={part} kindOf={kindOf} />
        {(op !== 'delete' || count !== undefined) && (
          <div className={styles.adding}>
            {op !== 'delete' && (
              <NamePicker
                label="Add a field"
                slot={{ kind: 'column', table, settable: true }}
                taken={columns}
                acceptsNew={record.data?.shape.rows === 0}
                detailOf={({ label: column, detail }) =>
                  row ? valueText(own(row, column) ?? null) : detail
                }
                onPick={({ label: column }) =>
                  edit((text) =>
                    setJsonAt(text, [...part.setPath, column], own(row, column) ?? null),
                  )
                }
                nextOf={({ label: column }) => [...part.setPath, column]}
                trigger={<AddButton data-next>Add a field</AddButton>}
              />
            )}
            {takesConditions && op !== 'delete' && <AddCondition part={part} list="conditions" />}
            {count !== undefined && op !== 'insert' && <AddCondition part={part} list="where" />}
            {takesConditions && key === undefined && count === undefined && (
              <AddButton
                onClick={() => edit((text) => setJsonAt(text, [...part.path, 'count'], 1))}
              >
                Count rows
              </AddButton>
            )}
          </div>
        )}
      </div>
    </Card>
  );
}

interface FieldRowProps {
  part: ChangePart;
  column: string;
  kind: ColumnKind | undefined;
  /** As the snapshot has it. */
  row: JsonObject | undefined;
}

function FieldRow({ part: { change, setPath }, column, kind, row }: FieldRowProps): ReactNode {
  const path = [...setPath, column];
  const value: Json = own(change.set, column) ?? null;
  const today = own(row, column);
  const money = formatMoney(value, currencyOf(column, { ...row, ...change.set }));
  return (
    <div className={styles.field} {...placed(path)}>
      <span className={styles.name}>{column}</span>
      <ValueInput
        label={column}
        path={path}
        value={value}
        shown={textOfValue(kind ?? 'text', value)}
        read={kind && ((text) => typedValue(kind, text))}
        slot={{ kind: 'value', table: change.table, column }}
        isNested={kind === 'json'}
        gloss={money}
      />
      {today !== undefined && (
        <span className={styles.today} title={valueText(today)}>
          today {formatMoney(today, currencyOf(column, row)) ?? <Scalar value={today} />}
        </span>
      )}
      <RemoveButton what={column} remove={path} />
      <Marks path={path} />
    </div>
  );
}
