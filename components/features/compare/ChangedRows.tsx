import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useContext, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { PlaceContext } from '@/components/release/links';
import { Button } from '@/components/ui/Button';
import { Segmented, Select } from '@/components/ui/Field';
import type { RowOp } from '@/lib/core/compare/row-differences';
import type { SnapshotChange } from '@/lib/core/compare/tables';
import { BASE_SNAPSHOT } from '@/lib/core/format/task';
import { formatCount } from '@/lib/core/words';
import { setParams, useRoute } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import styles from './Compare.module.css';
import { CounterpartContext } from './place';
import { CellTable, WholeRowTable } from './RowTables';

const OPS: [RowOp, string][] = [
  ['changed', 'Changed'],
  ['added', 'Added'],
  ['removed', 'Removed'],
];
/** Among other tables, and when it is the only one shown. */
const PAGE_ROWS = { among: 10, alone: 50 };

/** The address holds the snapshot, kind of change, column and page of one table: the last that was used. */
export function ChangedRows({
  table,
  snapshots,
}: {
  table: string;
  snapshots: SnapshotChange[];
}): ReactNode {
  const counterpart = useContext(CounterpartContext);
  const { params } = useRoute();
  const own = params.table === table ? params : {};
  const snapshot = snapshots.find(({ id }) => id === own.in) ?? snapshots[0];
  const ops = OPS.filter(([name]) => snapshot?.counts[name]);
  const op = (ops.find(([name]) => name === own.op) ?? ops[0])?.[0] ?? 'changed';
  const column =
    op === 'changed' ? snapshot?.columns.find(({ id }) => id === own.column) : undefined;
  const total = column?.rows ?? snapshot?.counts[op] ?? 0;
  const limit = params.id === table ? PAGE_ROWS.alone : PAGE_ROWS.among;
  const lastPage = Math.ceil(total / limit);
  const page = Math.max(1, Math.min(Math.floor(Number(own.page)) || 1, lastPage));
  const offset = (page - 1) * limit;
  const inSnapshot = snapshot?.id ?? BASE_SNAPSHOT;
  const answer = useAnswer(
    'changedRows',
    { ...counterpart, table, inSnapshot, op, column: column?.id, offset, limit },
    { keepPrevious: true },
  );
  if (!snapshot) return null;

  const show = (changes: Record<string, string>): void =>
    setParams(
      { table, in: own.in, op: own.op, column: own.column, page: undefined, ...changes },
      { replace: true },
    );
  return (
    <PlaceContext value={{ snapshot: inSnapshot }}>
      <div className={styles.controls}>
        {(snapshots.length > 1 || inSnapshot !== BASE_SNAPSHOT) && (
          <Select
            label="Snapshot"
            value={inSnapshot}
            choices={snapshots.map(({ id }) => id)}
            onChange={(id) => show({ in: id })}
          />
        )}
        <Segmented
          label="Rows"
          value={op}
          choices={ops.map(([value, title]) => ({
            value,
            label: `${title} ${formatCount(snapshot.counts[value])}`,
          }))}
          onChange={(value) => show({ op: value })}
        />
        {op === 'changed' && snapshot.columns.length > 1 && (
          <Select
            label="Column that changed"
            value={column?.id ?? ''}
            choices={[
              { value: '', label: 'In any column' },
              ...snapshot.columns.map(({ id, rows }) => ({
                value: id,
                label: `${id} (${formatCount(rows)})`,
              })),
            ]}
            onChange={(id) => show({ column: id })}
          />
        )}
        <span className="faint grow truncate">{matchingText(snapshot)}</span>
        {lastPage > 1 && (
          <>
            <span className="soft number">
              {formatCount(offset + 1)}–{formatCount(Math.min(total, offset + limit))} of{' '}
              {formatCount(total)}
            </span>
            <Button
              variant="quiet"
              icon={ChevronLeft}
              repeats
              label="Previous rows"
              disabled={page === 1}
              onClick={() => show({ page: String(page - 1) })}
            />
            <Button
              variant="quiet"
              icon={ChevronRight}
              repeats
              label="Next rows"
              disabled={page === lastPage}
              onClick={() => show({ page: String(page + 1) })}
            />
          </>
        )}
      </div>
      <Answered answer={answer}>
        {(rows) =>
          rows[0]?.cells.length ? (
            <CellTable table={table} rows={rows} />
          ) : (
            <WholeRowTable table={table} rows={rows} op={op} keyNames={snapshot.key} />
          )
        }
      </Answered>
    </PlaceContext>
  );
}

function matchingText({ key, total }: SnapshotChange): string {
  const sizes = `${formatCount(total.before)} → ${formatCount(total.after)} rows`;
  return key.length > 0
    ? `${sizes}, matched by ${key.join(' and ')}`
    : `${sizes}. Without a key, an edited row is one removed and one added`;
}
