import { memo, useCallback, useMemo, useState, type ReactNode } from 'react';
import { DistributionChart } from '@/components/charts/DistributionChart';
import { columnWidth } from '@/components/grid/column-width';
import { Grid } from '@/components/grid/Grid';
import type { RenderCell } from '@/components/grid/GridRow';
import type { GridColumn } from '@/components/grid/use-columns';
import { PAGE_ROWS, type FetchRows } from '@/components/grid/use-paged-rows';
import { Answered } from '@/components/release/Answered';
import { copyCells } from '@/components/release/copy-cells';
import { Dialog } from '@/components/ui/Overlay';
import { Card } from '@/components/ui/Page';
import { useSteady } from '@/components/ui/use-steady';
import type { JsonObject } from '@/lib/core/format/json';
import {
  isWholeTable,
  type Filter,
  type RowSelection,
  type TableShape,
  type TableView,
} from '@/lib/core/records/table-view';
import type { Cell } from '@/lib/core/sql/connection';
import { isNumeric, rowToJson, type Column } from '@/lib/core/tables/column';
import { keyOfRow } from '@/lib/core/tables/rows';
import { useRelease } from '@/lib/state/release-context';
import { navigate, setParams } from '@/lib/state/router';
import { ask, useAnswer } from '@/lib/state/use-answer';
import { recordView, sortParams } from '@/lib/state/views';
import { ColumnMarks, marksOf } from './ColumnMarks';
import { CellValue } from './FieldValue';
import { FieldTable } from './RecordPage';

/** The headings are drawn again at each scroll and each page, when their charts have not changed. */
const KeptChart = memo(DistributionChart);

interface RecordGridProps {
  shape: TableShape;
  view: TableView;
  hidden: string[];
  rowCount: number;
  empty: ReactNode;
  onFilter: (filter: Filter) => void;
}

function widthOf(shape: TableShape, column: Column, cells: Cell[]): number {
  // Room for a currency, and for two dates under a histogram.
  const isDate = /^\d{4}-\d\d-\d\d$/.test(cells[0] ?? '');
  const extra = isDate ? 9 : column.name.endsWith('_cents') ? 7 : 0;
  const heading = column.name.length + marksOf(shape, column).length * 2.4;
  return columnWidth(
    heading,
    cells.map((cell) => (cell?.length ?? 0) + extra),
  );
}

export function RecordGrid(props: RecordGridProps): ReactNode {
  const { table, snapshot } = props.view;
  const firstRows = useAnswer('readPage', {
    table,
    snapshot,
    filters: [],
    search: '',
    sort: null,
    offset: 0,
    limit: PAGE_ROWS,
  });
  return (
    <Answered answer={firstRows}>
      {(sample) => <MeasuredGrid key={snapshot} {...props} sample={sample} />}
    </Answered>
  );
}

function MeasuredGrid({
  shape,
  view,
  sample,
  onFilter,
  ...grid
}: RecordGridProps & { sample: Cell[][] }): ReactNode {
  const { client, fingerprint } = useRelease();
  const [keyless, setKeyless] = useState<JsonObject>();
  const columns = useMemo(
    () =>
      shape.columns.map((column, index): GridColumn => {
        const isId =
          shape.key.includes(column.name) || Object.hasOwn(shape.spec.links ?? {}, column.name);
        return {
          name: column.name,
          width: widthOf(
            shape,
            column,
            sample.map((row) => row[index] ?? null),
          ),
          alignRight: isNumeric(column.kind) && !isId,
          marks: <ColumnMarks shape={shape} column={column} />,
        };
      }),
    [shape, sample],
  );

  // As text, so that a view which is equal to the last keeps its pages and its scroll position.
  const viewText = JSON.stringify(view);
  const fetchRows = useCallback<FetchRows>(
    (offset, limit, signal) =>
      ask(
        { client },
        'readPage',
        { ...(JSON.parse(viewText) as TableView), offset, limit },
        { signal },
      ),
    [client, viewText],
  );
  const rowOf = useMemo(() => {
    const parsed = new WeakMap<Cell[], JsonObject>();
    return (cells: Cell[]): JsonObject => {
      const row = parsed.get(cells) ?? rowToJson(shape.columns, cells);
      parsed.set(cells, row);
      return row;
    };
  }, [shape]);
  const renderCell = useCallback<RenderCell>(
    (cells, index) => {
      const column = shape.columns[index];
      return column && <CellValue shape={shape} column={column} row={rowOf(cells)} />;
    },
    [shape, rowOf],
  );

  const open = (cells: Cell[]): void => {
    const key = keyOfRow(shape.key, rowOf(cells));
    if (key === undefined) setKeyless(rowOf(cells));
    else navigate(recordView({ table: shape.name, key }, view.snapshot));
  };
  const { sort, ...rows } = view;
  return (
    <>
      <Grid
        {...grid}
        label={shape.name}
        identity={{ columns: `${fingerprint} ${shape.name}`, rows: fingerprint + viewText }}
        columns={columns}
        fetchRows={fetchRows}
        firstPage={isWholeTable(view) ? sample : undefined}
        keepsColumns
        sort={sort}
        onSort={(next) => setParams(sortParams(next))}
        onOpen={open}
        onCopy={copyCells}
        renderSummary={({ name }) => (
          <ColumnSummary rows={rows} column={name} onFilter={onFilter} />
        )}
        renderCell={renderCell}
      />
      {keyless && (
        <Dialog
          title={`A row of ${shape.name} without a key`}
          onClose={() => setKeyless(undefined)}
        >
          <div>
            <Card>
              <FieldTable shape={shape} row={keyless} />
            </Card>
          </div>
        </Dialog>
      )}
    </>
  );
}

function ColumnSummary({
  rows,
  column,
  onFilter,
}: {
  rows: RowSelection;
  column: string;
  onFilter: (filter: Filter) => void;
}): ReactNode {
  const { data } = useAnswer(
    'distribution',
    { ...rows, column },
    { priority: 'summary', keepPrevious: true },
  );
  const pick = useSteady(onFilter);
  return data && <KeptChart distribution={data} onPick={pick} />;
}
