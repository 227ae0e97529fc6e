import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { MarkedTree, type RenderLeaf } from '@/components/values/JsonTree';
import { marksOf, nestedDiff } from '@/lib/core/compare/nested-diff';
import type { Json } from '@/lib/core/format/json';
import { formatMoney } from '@/lib/core/format/money';
import { valueText } from '@/lib/core/format/values';
import type { FieldDiff } from '@/lib/core/records/row-diff';
import styles from './FieldDiffTable.module.css';

const TONES = { before: 'danger', after: 'ok' } as const;

/** In characters. Both sides then fit beside a field's name in the narrowest pane. */
const SHORT_SIDES = 30;

interface FieldDiffTableProps {
  fields: readonly FieldDiff[];
  /** What the two sides are called. */
  sides: readonly [string, string];
  renderLeaf?: RenderLeaf | undefined;
}

export function FieldDiffTable({ fields, sides, renderLeaf }: FieldDiffTableProps): ReactNode {
  const rows = fields.flatMap(({ column, before, after, currency }) => {
    const parts = nestedDiff(before, after);
    const shown = parts.length > 0 ? parts : [{ path: '', field: undefined, before, after }];
    return shown.map((part) => ({ ...part, column, currency, same: parts.length === 0 }));
  });

  const hasBefore = rows.some(({ before }) => before !== undefined);
  const widthOf = (which: 'before' | 'after'): number =>
    rows.reduce((most, row) => Math.max(most, unbrokenWidth(row[which], row.currency)), 0);
  const side = (row: (typeof rows)[number], which: 'before' | 'after'): ReactNode => {
    const [value, other] = which === 'before' ? [row.before, row.after] : [row.after, row.before];
    const tone = row.same ? 'neutral' : TONES[which];
    return (
      <td>
        {value === undefined ? (
          <span className={styles.absent}>absent</span>
        ) : (
          <div className={styles.value} data-tone={tone}>
            <MarkedTree
              value={value}
              marks={marksOf(value, other)}
              tone={tone}
              field={row.field ?? row.column}
              currency={row.currency}
              renderLeaf={renderLeaf}
            />
          </div>
        )}
      </td>
    );
  };

  return (
    <div className={styles.scroller} data-long={widthOf('before') + widthOf('after') > SHORT_SIDES}>
      <table className={styles.table}>
        <thead>
          <tr>
            <th scope="col">Field</th>
            {hasBefore && (
              <>
                <th scope="col">{sides[0]}</th>
                <td className={styles.arrow} />
              </>
            )}
            <th scope="col">{sides[1]}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={JSON.stringify([row.column, row.path])}>
              <th scope="row">
                {row.column}
                {row.path.split(/(?=\.)/).map((step, at) => (
                  <strong key={at}>
                    <wbr />
                    {step}
                  </strong>
                ))}
              </th>
              {hasBefore && (
                <>
                  {side(row, 'before')}
                  <td className={styles.arrow}>{row.same ? '=' : <ArrowRight />}</td>
                </>
              )}
              {side(row, 'after')}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** About how many characters of a value must stay on one line. */
function unbrokenWidth(value: Json | undefined, currency: string | undefined): number {
  if (value === undefined) return 0;
  const text = valueText(value).slice(0, 200);
  const money = formatMoney(value, currency);
  if (money !== undefined) return `${money} (${text})`.length;
  return Math.max(...text.split(/\s/).map((word) => word.length));
}
