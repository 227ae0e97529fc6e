import type { ReactNode } from 'react';
import type { Bucket, Distribution } from '@/lib/core/records/distribution';
import type { Filter } from '@/lib/core/records/table-view';
import { counted, formatCount } from '@/lib/core/words';
import styles from './DistributionChart.module.css';

/** Below this share of the rows, the commonest values are slivers and tell nothing. */
const WORTH_DRAWING = 0.04;

interface DistributionChartProps {
  distribution: Distribution;
  onPick: (filter: Filter) => void;
}

function labelOf({ value, to }: Bucket): string {
  if (value === null) return 'null';
  if (to !== undefined && to !== value) return `${value} to ${to}`;
  return value === '' || value === 'null' ? `"${value}"` : value.slice(0, 80);
}

export function DistributionChart({ distribution, onPick }: DistributionChartProps): ReactNode {
  const { shape, rows, distinct, buckets, apart } = distribution;
  const filled = buckets.filter((bucket) => bucket !== null);
  const [first] = filled;
  if (!first) return null;

  const bar = (
    bucket: Bucket,
    className: string | undefined,
    style: object,
    inner?: ReactNode,
  ): ReactNode => {
    const description = `${labelOf(bucket)}: ${counted(bucket.count, 'row')}`;
    return (
      <button
        key={description}
        type="button"
        // The Filter button does the same by keyboard, without a dozen stops for each column.
        tabIndex={-1}
        className={className}
        data-apart={bucket.value === null || apart.includes(bucket)}
        style={style}
        title={description}
        aria-label={description}
        onClick={() => onPick(bucket.filter)}
      >
        {inner}
      </button>
    );
  };

  if (shape === 'ranges') {
    const tallest = Math.max(...[...filled, ...apart].map(({ count }) => count));
    const column = (bucket: Bucket): ReactNode =>
      bar(
        bucket,
        styles.bin,
        {},
        <span style={{ height: `${(bucket.count / tallest) * 100}%` }} />,
      );
    const short = (text: string | null | undefined): string => (text ?? '').replace(/T\d.*/, '');
    return (
      <div className={styles.chart}>
        <div className={styles.bins}>
          {buckets.map((bucket, index) =>
            bucket ? column(bucket) : <span key={index} className={styles.bin} />,
          )}
          {apart.map(column)}
        </div>
        <div className={styles.caption}>
          <span className="truncate">{short(first.value)}</span>
          <span className="truncate">{short(filled.at(-1)?.to)}</span>
        </div>
      </div>
    );
  }

  const shown = filled.filter(({ count }) => count > 1 || rows <= filled.length);
  const rest = rows - shown.reduce((total, { count }) => total + count, 0);
  const isTelling = shown.length > 0 && first.count / rows >= WORTH_DRAWING;
  return (
    <div className={styles.chart}>
      <div className={styles.stack}>
        {shown.map((bucket) => bar(bucket, styles.share, { flexGrow: bucket.count }))}
        {rest > 0 && <span className={styles.rest} style={{ flexGrow: rest }} />}
      </div>
      <div className={styles.caption}>
        {isTelling && distinct < rows ? (
          <>
            <span className="truncate">{labelOf(first)}</span>
            <span>{Math.floor((first.count / rows) * 100)}%</span>
          </>
        ) : (
          <span className="truncate">
            {distinct === rows && rows > 1 ? 'all distinct' : `${formatCount(distinct)} distinct`}
          </span>
        )}
      </div>
    </div>
  );
}
