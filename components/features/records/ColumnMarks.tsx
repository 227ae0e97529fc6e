import { EyeOff, History, KeyRound, Link2, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { unique } from '@/lib/core/collections';
import type { TableShape } from '@/lib/core/records/table-view';
import type { Column } from '@/lib/core/tables/column';
import { parseLinkPath } from '@/lib/core/tables/link-path';
import styles from './Records.module.css';

export function marksOf(
  { spec, key, columns }: TableShape,
  { name, warning }: Column,
): [LucideIcon, string][] {
  const names = columns.map((column) => column.name);
  const targets = Object.entries(spec.links ?? {}).flatMap(([path, to]) =>
    parseLinkPath(path, names)?.column === name ? [to] : [],
  );
  const marks: [LucideIcon, string | false | undefined][] = [
    [KeyRound, key.includes(name) && 'Key'],
    [Link2, targets.length > 0 && `Links to ${unique(targets).join(', ')}`],
    [History, spec.version === name && 'Row version'],
    [EyeOff, Array.isArray(spec.hidden) && spec.hidden.includes(name) && 'Hidden from agents'],
    [TriangleAlert, warning],
  ];
  return marks.flatMap(([icon, meaning]) => (meaning ? [[icon, meaning]] : []));
}

export function ColumnMarks({ shape, column }: { shape: TableShape; column: Column }): ReactNode {
  return marksOf(shape, column).map(([Icon, meaning]) => (
    <span key={meaning} className={styles.mark} role="img" aria-label={meaning} title={meaning}>
      <Icon />
    </span>
  ));
}
