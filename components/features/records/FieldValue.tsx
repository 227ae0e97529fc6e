import type { ReactNode } from 'react';
import { RecordLink } from '@/components/release/links';
import { JsonTree, type RenderLeaf } from '@/components/values/JsonTree';
import { Scalar } from '@/components/values/Scalar';
import { own } from '@/lib/core/collections';
import { isJsonObject, stringifyJson, type Json, type JsonObject } from '@/lib/core/format/json';
import { currencyOf, formatMoney } from '@/lib/core/format/money';
import { isKeyPart, valueText } from '@/lib/core/format/values';
import type { TableShape } from '@/lib/core/records/table-view';
import type { Column } from '@/lib/core/tables/column';
import { keyOfRow } from '@/lib/core/tables/rows';

const MAX_CELL_TEXT = 300;

interface FieldProps {
  shape: TableShape;
  column: Column;
  row: JsonObject;
}

/** A value in full, with the table's declared links followed, nested ones too. */
export function FieldValue({ shape, column, row }: FieldProps): ReactNode {
  const renderLeaf: RenderLeaf = ({ value, path }) => {
    const table = own(shape.spec.links, path) ?? own(shape.spec.links, path.replace(/\[\]$/, ''));
    return table !== undefined && value !== '' && !Number.isNaN(value) ? (
      <RecordLink record={{ table, key: value }} />
    ) : undefined;
  };
  const value = own(row, column.name) ?? null;
  return (
    <JsonTree
      value={value}
      path={column.name}
      currency={currencyOf(column.name, row)}
      renderLeaf={renderLeaf}
      openLevels={openLevelsFor(value)}
    />
  );
}

/** A few records in a list open at once. Many would bury the fields below them. */
function openLevelsFor(value: Json): number {
  return typeof value === 'object' && Object.keys(value ?? {}).length > 5 ? 0 : 1;
}

/** A value on one line. */
export function CellValue({ shape, column, row }: FieldProps): ReactNode {
  const value = own(row, column.name) ?? null;
  const linked = own(shape.spec.links, column.name);
  const key =
    shape.key.includes(column.name) && (shape.key.length === 1 || linked === undefined)
      ? keyOfRow(shape.key, row)
      : undefined;
  const record =
    key === undefined
      ? linked !== undefined && isKeyPart(value) && { table: linked, key: value }
      : { table: shape.name, key };
  if (record && !Number.isNaN(value)) {
    return (
      <RecordLink record={record} draggable={false} tabIndex={-1}>
        <Scalar value={value} />
      </RecordLink>
    );
  }
  if (typeof value === 'object' && value !== null)
    return <span className="soft">{glance(value).slice(0, MAX_CELL_TEXT)}</span>;

  const money = formatMoney(value, currencyOf(column.name, row));
  if (money !== undefined)
    return <span title={`${column.name}: ${valueText(value)}`}>{money}</span>;
  if (typeof value !== 'string') return <Scalar value={value} />;
  // In a column of mixed types, "3" must not look like 3.
  const text = column.kind === 'json' ? stringifyJson(value) : value;
  return (
    <span title={text.length > 24 ? text.slice(0, MAX_CELL_TEXT) : undefined}>
      <Scalar value={text.slice(0, MAX_CELL_TEXT)} />
    </span>
  );
}

/** A nested value without the punctuation that would fill a narrow cell. */
function glance(value: Json, depth = 0): string {
  if (Array.isArray(value)) {
    const items = value.slice(0, 12).map((item) => glance(item, depth + 1));
    return depth === 0 && value.some(isJsonObject)
      ? `[${value.length}] ${items.join(', ')}`
      : `[${items.join(', ')}]`;
  }
  if (!isJsonObject(value)) return valueText(value);
  const members = Object.entries(value)
    .slice(0, 12)
    .map(([name, member]) => `${name}: ${glance(member, depth + 1)}`);
  return `{${members.join(', ')}}`;
}
