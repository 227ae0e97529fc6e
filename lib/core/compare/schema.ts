import { isJsonFile } from '../files/entries';
import type { SourceFile } from '../files/source';
import { keyColumns, type TableSpec } from '../format/manifest';
import { valueText } from '../format/values';
import type { Column } from '../tables/column';
import { isCsvFile } from '../tables/load-csv';
import type { Table } from '../tables/table-store';
import { changedFields, type FieldChange } from './fields';
import { mapPair, matchById, type Pair } from './parts';

/** Its `field` is `key`, `version`, `hidden`, `links.<column>`, `units.<column>` or, for a type, `columns.<column>`. */
export type SchemaChange = FieldChange;

export function specChanges(specs: Pair<TableSpec>): SchemaChange[] {
  return changedFields(mapPair(specs, specFields));
}

function specFields(spec: TableSpec): object {
  const key = keyColumns(spec);
  const hidden = Array.isArray(spec.hidden) ? spec.hidden.toSorted() : spec.hidden;
  const links = Object.entries(spec.links ?? {}).map(
    ([path, to]) => [`links.${path}`, to] as const,
  );
  return {
    key: key.length > 1 ? key : key[0],
    version: spec.version ?? undefined,
    hidden: hidden === true || (hidden && hidden.length > 0) ? hidden : undefined,
    ...Object.fromEntries(links),
  };
}

export function columnChanges(
  tables: Pair<Table>,
  files: Pair<readonly SourceFile[]>,
): SchemaChange[] {
  const formats = mapPair(files, formatOf);
  // JSONL without rows cannot name its columns.
  const isMute = (side: keyof Pair): boolean => formats[side] === 'json' && tables[side].rows === 0;
  if (isMute('before') || isMute('after')) return [];

  const { added, removed, both } = matchById(
    mapPair(tables, ({ columns }) => columns),
    ({ name }) => name,
  );
  const typeOf = (column: Column, side: keyof Pair): string =>
    formats[side] === 'parquet' ? column.type : column.kind;
  // Formats spell one type differently, so across them only the values can tell.
  const retyped = (formats.before === formats.after ? both : [])
    .filter(({ before, after }) => before.kind !== 'empty' && after.kind !== 'empty')
    .map((pair) => ({ field: `columns.${pair.id}`, ...mapPair<Column, string>(pair, typeOf) }))
    .filter(({ before, after }) => before !== after);
  const remeasured = both
    .filter(({ before, after }) => before.unit && after.unit && before.unit !== after.unit)
    .map(({ id, before, after }) => ({
      field: `units.${id}`,
      before: before.unit,
      after: after.unit,
    }));
  return [
    ...added.map(([name, column]) => ({
      field: `columns.${name}`,
      after: typeOf(column, 'after'),
    })),
    ...removed.map(([name, column]) => ({
      field: `columns.${name}`,
      before: typeOf(column, 'before'),
    })),
    ...retyped,
    ...remeasured,
  ];
}

function formatOf([first]: readonly SourceFile[]): 'json' | 'csv' | 'parquet' {
  const path = first?.path ?? '';
  if (isJsonFile(path)) return 'json';
  return isCsvFile(path) ? 'csv' : 'parquet';
}

const NOUNS: Record<string, string> = {
  key: 'key',
  version: 'version column',
  hidden: 'hidden columns',
  columns: 'column',
  links: 'link from',
  units: 'unit of',
};

export function describeSchemaChange({ field, before, after }: SchemaChange): string {
  const [kind = '', name] = field.split(/\.(.*)/s);
  const subject = [NOUNS[kind], name].filter(Boolean).join(' ');
  if (before === undefined) return `${subject} added (${valueText(after ?? null)})`;
  if (after === undefined) return `${subject} removed (was ${valueText(before)})`;
  return `${subject}: ${valueText(before)} → ${valueText(after)}`;
}
