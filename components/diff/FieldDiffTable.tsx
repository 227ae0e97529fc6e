import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { JsonTree, type RenderLeaf } from '@/components/values/JsonTree';
import { nestedDiff } from '@/lib/core/compare/nested-diff';
import type { Json } from '@/lib/core/format/json';
import type { FieldDiff } from '@/lib/core/inspect/row-diff';
import styles from './FieldDiffTable.module.css';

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
  const side = (row: (typeof rows)[number], value: Json | undefined, tone: string): ReactNode => (
    <td>
      {value === undefined ? (
        <span className={styles.absent}>absent</span>
      ) : (
        <div className={styles.value} data-tone={row.same ? 'neutral' : tone}>
          <JsonTree
            value={value}
            field={row.field ?? row.column}
            currency={row.currency}
            renderLeaf={renderLeaf}
          />
        </div>
      )}
    </td>
  );

  return (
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
              {row.path && <wbr />}
              {row.path && <span className="faint">{row.path}</span>}
            </th>
            {hasBefore && (
              <>
                {side(row, row.before, 'danger')}
                <td className={styles.arrow}>{row.same ? '=' : <ArrowRight />}</td>
              </>
            )}
            {side(row, row.after, 'ok')}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
