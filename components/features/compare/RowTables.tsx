import type { ReactNode } from 'react';
import { RecordLink } from '@/components/release/links';
import { Table } from '@/components/ui/Table';
import type { Tone } from '@/components/ui/tone';
import { MarkedTree } from '@/components/values/JsonTree';
import { Scalar, Special } from '@/components/values/Scalar';
import { own } from '@/lib/core/collections';
import { marksOf, nestedDiff } from '@/lib/core/compare/nested-diff';
import type { RowChange, RowOp } from '@/lib/core/compare/row-differences';
import type { Json } from '@/lib/core/format/json';
import { currencyOf } from '@/lib/core/format/money';
import styles from './Compare.module.css';
import { useIsAtHand } from './place';

interface RowsProps {
  table: string;
  rows: readonly RowChange[];
}

function RowName({
  table,
  row: { id, key },
  op,
}: {
  table: string;
  row: RowChange;
  op: RowOp;
}): ReactNode {
  const isAtHand = useIsAtHand();
  return key !== null && isAtHand(op) ? <RecordLink record={{ table, key }} /> : id;
}

function Marked({
  value,
  other,
  currency,
  tone,
}: {
  value: Json | undefined;
  other: Json | undefined;
  currency: string | undefined;
  tone: Tone;
}): ReactNode {
  if (value === undefined) return <Special>absent</Special>;
  if (value === null || value === '') return <Scalar value={value} />;
  return (
    <div className={styles.value} data-tone={tone}>
      <MarkedTree value={value} marks={marksOf(value, other)} tone={tone} currency={currency} />
    </div>
  );
}

/** A line for each cell that changed or, in a nested one, for each part. */
export function CellTable({ table, rows }: RowsProps): ReactNode {
  return (
    <Table
      label={`Changed rows of ${table}`}
      headings={['Row', 'Column', 'Earlier', 'Later']}
      loose
    >
      {rows.flatMap((change, place) => {
        const parts = change.cells.flatMap(({ column, before, after }) =>
          nestedDiff(before, after, column),
        );
        // A row that changed its currency would have its earlier amount shown in the later one.
        const isRepriced = change.cells.some(({ column }) => column.endsWith('currency'));
        return parts.map(({ path, before, after }, index) => {
          const currency = isRepriced ? undefined : currencyOf(path, change.row);
          return (
            <tr key={`${place} ${index}`}>
              {index === 0 && (
                <th scope="row" rowSpan={parts.length} className={styles.kind}>
                  <RowName table={table} row={change} op="changed" />
                </th>
              )}
              <td className={styles.column}>{path}</td>
              <td className={styles.side}>
                <Marked value={before} other={after} currency={currency} tone="danger" />
              </td>
              <td className={styles.side}>
                <Marked value={after} other={before} currency={currency} tone="ok" />
              </td>
            </tr>
          );
        });
      })}
    </Table>
  );
}

export function WholeRowTable({
  table,
  rows,
  op,
  keyNames,
}: RowsProps & { op: RowOp; keyNames: string[] }): ReactNode {
  const hasKeys = rows.every(({ key }) => key !== null);
  const columns = Object.keys(rows[0]?.row ?? {}).filter(
    (name) => !hasKeys || !keyNames.includes(name),
  );
  return (
    // Focusable, so that a wide table can be scrolled by keyboard.
    <div className={styles.wide} tabIndex={0}>
      <Table label={`Rows ${op} in ${table}`} headings={['Row', ...columns.map(plainHeading)]}>
        {rows.map((change, place) => (
          <tr key={place}>
            <th scope="row" className={styles.kind}>
              <RowName table={table} row={change} op={op} />
            </th>
            {columns.map((name) => (
              <td key={name} className={styles.clipped}>
                <Scalar
                  value={own(change.row, name) ?? null}
                  currency={currencyOf(name, change.row)}
                />
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </div>
  );
}

/** `Table` takes a heading that ends in `#` for one of numbers, and drops the sign. */
function plainHeading(name: string): string {
  return name.endsWith('#') ? `${name} ` : name;
}
