import { groupBy } from '../collections';
import { baseName } from '../files/source';
import type { FileRole } from '../format/mapping';
import { stemOf } from './infer-files';

/** The formats that keep most of a value's type come first. */
const PREFERENCE = [/\.(parquet|parq|pq)$/i, /\.(jsonl|ndjson)(\.gz)?$/i, /\.json(\.gz)?$/i];
const LISTS = ['tasks', 'episodes', 'events'];

/**
 * Where one table or list is stored in several formats, the files of all but the best. Parts of one table
 * may differ in format too, but they differ in name as well.
 */
export function tableCopies(roles: readonly (readonly [string, FileRole])[]): Set<string> {
  const tables = groupBy(
    roles.filter(([, { kind }]) => kind === 'table' || LISTS.includes(kind)),
    ([path, { kind, table, snapshot }]) =>
      JSON.stringify(kind === 'table' ? [table, snapshot] : [kind, withoutEnding(path), 'list']),
  );
  const copies = new Set<string>();
  for (const files of tables.values()) {
    const table = files[0]?.[1].table;
    const paths = files.map(([path]) => path).sort((left, right) => rankOf(left) - rankOf(right));
    const kept = new Set<string>();
    for (const group of groupBy(paths, endingOf).values()) {
      const names = group.map(partName);
      const hasWhole = table !== undefined && (kept.has(table) || names.includes(table));
      const isCopy = kept.size > 0 && (hasWhole || names.some((name) => kept.has(name)));
      if (isCopy) for (const path of group) copies.add(path);
      else for (const name of names) kept.add(name);
    }
  }
  return copies;
}

function rankOf(path: string): number {
  const rank = PREFERENCE.findIndex((pattern) => pattern.test(path));
  return rank < 0 ? PREFERENCE.length : rank;
}

function endingOf(path: string): string {
  return baseName(path).slice(stemOf(path).length).toLowerCase();
}

export function withoutEnding(path: string): string {
  return path.slice(0, path.length - endingOf(path).length);
}

function partName(path: string): string {
  const partitions = path.split('/').filter((folder) => folder.includes('='));
  const name = stemOf(path).replace(/^(?:part|data|chunk|shard)?[-_.]?0*(\d+)$/i, '$1');
  return [...partitions, name.normalize('NFC')].join('/');
}
