import { CircleCheck } from 'lucide-react';
import { useCallback, useMemo, type ReactNode } from 'react';
import { columnWidth } from '@/components/grid/column-width';
import { Grid } from '@/components/grid/Grid';
import type { RenderCell } from '@/components/grid/GridRow';
import type { FetchRows } from '@/components/grid/use-paged-rows';
import { copyCells } from '@/components/release/copy-cells';
import { EmptyState } from '@/components/ui/Feedback';
import { Scalar } from '@/components/values/Scalar';
import { cellToJson, isNumeric } from '@/lib/core/tables/column';
import { useRelease } from '@/lib/state/release-context';
import type { QueryResult } from '@/lib/state/sql-console';
import { ask } from '@/lib/state/use-answer';

const NONE_HIDDEN: string[] = [];

export function ResultGrid({ result }: { result: QueryResult }): ReactNode {
  const { client, fingerprint } = useRelease();
  const { resultId, columns, rows, firstRows } = result;
  const gridColumns = useMemo(
    () =>
      columns.map(({ name, kind }, index) => ({
        name,
        alignRight: isNumeric(kind),
        width: columnWidth(
          name.length,
          firstRows.map((row) => row[index]?.length ?? 0),
        ),
      })),
    [columns, firstRows],
  );
  const fetchRows = useCallback<FetchRows>(
    (offset, limit, signal) =>
      ask({ client }, 'readConsolePage', { resultId, offset, limit }, { signal }),
    [client, resultId],
  );
  const renderCell = useCallback<RenderCell>(
    (cells, index) => (
      <Scalar value={cellToJson(columns[index]?.kind ?? 'text', cells[index] ?? null)} />
    ),
    [columns],
  );
  return (
    <Grid
      label="Results"
      identity={{ columns: fingerprint + resultId, rows: fingerprint + resultId }}
      columns={gridColumns}
      hidden={NONE_HIDDEN}
      rowCount={rows}
      fetchRows={fetchRows}
      onCopy={copyCells}
      renderCell={renderCell}
      empty={
        <EmptyState icon={CircleCheck} title="No rows">
          As an invariant, this query would hold.
        </EmptyState>
      }
    />
  );
}
