import { own, unique } from '../../collections';
import type { JsonObject } from '../../format/json';
import { keyColumns, listedAsHidden } from '../../format/manifest';
import { singular, snakeCase, subjectOf } from '../../format/names';
import type { SpecColumnType, TableRequirement } from '../../format/spec';
import type { SqliteTable } from '../../import/sqlite/database';
import type { DeclaredTable } from '../../import/sqlite/ddl';
import { keyOf } from '../../import/sqlite/keys';
import { valueToJson } from '../../import/sqlite/rows';
import type { SqlConnection } from '../../sql/connection';
import type { ColumnKind } from '../../tables/column';
import { parseLinkPath } from '../../tables/link-path';
import { selectRows } from '../../tables/rows';
import type { Table } from '../../tables/table-store';
import { allowedBy } from './declared';
import { SAMPLE_ROWS, shapeAt, shapeOf, valuesIn, type Shape, type TableOutline } from './outline';

/** Past this many, a table is simply large. */
const MOST_COUNTED = 100_000;
const BY_DECLARATION: [RegExp, SpecColumnType][] = [
  [/^(bool|bit\b|tinyint\(1\))/, 'boolean'],
  [/^(json|hstore|variant)/, 'any'],
  [/timestamp|datetime/, 'timestamp'],
  [/^date/, 'date'],
  [
    /^(numeric|decimal|number)\s*\(\d+(,\s*0)?\)|^(tiny|small|medium|big|unsigned big )?(int|serial)(eger|\d)?\b|^year/,
    'integer',
  ],
  [/^(num|dec|real|floa|doub|(small)?money)/, 'number'],
];
const BY_KIND: Partial<Record<ColumnKind, SpecColumnType>> = {
  integer: 'integer',
  float: 'number',
  decimal: 'number',
  boolean: 'boolean',
  date: 'date',
  timestamp: 'timestamp',
  json: 'any',
  empty: 'any',
};

export function outlineOfSql(
  tables: readonly (DeclaredTable & Partial<Pick<SqliteTable, 'rows'>>)[],
): TableOutline[] {
  return tables.map((table) => {
    const sample = [];
    let rows = 0;
    for (const row of table.rows?.() ?? []) {
      if ((rows += 1) > MOST_COUNTED) break;
      // No blob is ever needed, and one may be large.
      if (rows <= SAMPLE_ROWS)
        sample.push(row.map((value) => (value instanceof Uint8Array ? '' : valueToJson(value))));
    }
    const columns = [];
    for (const [at, column] of table.columns.entries()) {
      const { name, type, isRequired, choices } = column;
      const declared = BY_DECLARATION.find(([pattern]) => pattern.test(type.toLowerCase()))?.[1];
      const values = sample.map((row) => row[at] ?? null);
      const shape = shapeOf(name, declared ?? (type === '' && rows > 0 ? 'any' : 'string'), values);
      columns.push({
        ...shape,
        isRequired,
        choices,
        // SQLite enforces no length, so real rows tell better.
        allowed: rows === 0 ? allowedBy(column, shape.type === 'integer') : undefined,
        isUuid: /^(uuid|uniqueidentifier)/i.test(type),
      });
    }
    const key = keyOf(table, tables);
    const isImplied = (names: string[]): boolean =>
      key.length > 0 && key.every((one) => names.includes(one));
    const unkept = [
      ...table.uniqueKeys
        .filter((names) => names.length > 1 && !isImplied(names))
        .map((names) => `UNIQUE (${names.join(', ')})`),
      ...(table.otherChecks ?? []).map((names) => `the check on ${names.join(' and ')}`),
    ];
    return {
      name: table.name,
      columns,
      key,
      unkept,
      unique: table.uniqueKeys.filter(({ length }) => length === 1).flat(),
      references: table.foreignKeys,
      rows: rows || undefined,
    };
  });
}

/** No value of a hidden column or table is even looked at. */
export async function outlineOfTable(table: Table, sql: SqlConnection): Promise<TableOutline> {
  const { name, spec, rows } = table;
  const isHidden = spec.hidden === true;
  const hidden = listedAsHidden(spec).map((column) => column.toLowerCase());
  const visible = table.columns.filter(
    (column) => !isHidden && !hidden.includes(column.name.toLowerCase()),
  );
  const spread = `pos % ${Math.max(1, Math.ceil(rows / SAMPLE_ROWS))} = 0`;
  const sample: JsonObject[] = await selectRows(sql, { ...table, columns: visible }, spread);
  const columns = table.columns.map((column): Shape => {
    const isVisible = visible.includes(column);
    const values = isVisible ? valuesIn(sample, column.name) : [];
    const shape = shapeOf(column.name, BY_KIND[column.kind] ?? 'string', values);
    return { ...shape, isHidden: !isHidden && !isVisible, isUuid: column.type === 'UUID' };
  });
  const version = spec.version ?? undefined;
  const outline = { name, columns, key: keyColumns(spec), unique: [], references: [] };
  return withLinks({ ...outline, version, isHidden, rows: rows || undefined }, spec.links);
}

export function outlineOfSpec(tables: Readonly<Record<string, TableRequirement>>): TableOutline[] {
  const linked = Object.values(tables).flatMap(({ links = {} }) => Object.values(links));
  return unique([...Object.keys(tables), ...linked]).map((name) => {
    const { columns: types = {}, links = {}, min_rows: rows } = own(tables, name) ?? {};
    const columns: Shape[] = [];
    for (const path of unique([...Object.keys(types), ...Object.keys(links)])) {
      const [column = path] = path.split(/[.[]/);
      if (!columns.some((one) => one.name === column)) {
        columns.push({ name: column, type: 'string', isRequired: true, sample: [] });
      }
      const shape = shapeOfPath(columns, path);
      if (shape && !shape.fields && !shape.item) shape.type = own(types, path) ?? 'string';
    }
    const isKey = (column: string): boolean =>
      /(^|_)id$/.test(snakeCase(column)) &&
      ['', singular(snakeCase(name))].includes(subjectOf(column));
    const names = columns.map((column) => column.name);
    const unlinked = names.filter((column) => own(links, column) === undefined);
    const key =
      names.find(isKey) ??
      unlinked.find((column, at) => at === 0 && /_id$/.test(snakeCase(column)));
    const version = names.find((column) => column === 'version');
    const outline = {
      name,
      columns,
      key: key === undefined ? [] : [key],
      unique: [],
      references: [],
    };
    return withLinks({ ...outline, version, rows, isAsked: true }, links);
  });
}

function shapeOfPath(columns: readonly Shape[], path: string): Shape | undefined {
  const { column, steps = [] } =
    parseLinkPath(
      path,
      columns.map(({ name }) => name),
    ) ?? {};
  const shape = columns.find(({ name }) => name === column);
  return shape && shapeAt(shape, steps);
}

function withLinks(
  outline: TableOutline,
  links: Readonly<Record<string, string>> = {},
): TableOutline {
  for (const [path, table] of Object.entries(links)) {
    const shape = shapeOfPath(outline.columns, path);
    if (!shape) continue;
    if (shape.item || !outline.columns.includes(shape)) (shape.item ?? shape).target = table;
    else outline.references.push({ from: [path], table, to: [] });
  }
  return outline;
}
