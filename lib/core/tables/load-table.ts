import { unique } from '../collections';
import type { Problem } from '../errors';
import { isJsonFile, unreadable } from '../files/entries';
import { refuseOtherFormat } from '../files/other-formats';
import type { SourceFile } from '../files/source';
import type { SqlConnection } from '../sql/connection';
import { quoteText } from '../sql/quote';
import { columnId, type Column } from './column';
import { foldedName } from './column-names';
import { jsonSql } from './column-sql';
import { isCsvFile, loadCsvPart } from './load-csv';
import { loadJsonPart } from './load-json';
import { loadParquetPart } from './load-parquet';
import type { Part, PartLoader } from './part';
import { partitionsOf } from './partitions';
import type { TablePool } from './table-pool';

/** A table's rows in DuckDB. */
export interface TableData {
  /** A view with each column under its `id`, and `pos`: the row's place in the files, from 0. */
  sqlName: string;
  columns: Column[];
  rows: number;
  problems: Problem[];
  /** Its rows are worked out anew wherever a statement names it. */
  isComputed?: boolean;
}

export function isUnreadable({ problems }: Pick<TableData, 'problems'>): boolean {
  return problems.some(({ code }) => code === 'file.unreadable');
}

interface LoadedPart extends Part {
  sqlName: string;
  byName: Map<string, Column>;
  /** Values from `key=value` folders in its path. */
  partitions: Map<string, string | null>;
}

export async function loadTable(
  sql: SqlConnection,
  sqlName: string,
  files: readonly SourceFile[],
  declaredColumns: readonly string[],
  { firstRows, pool }: { firstRows?: number; pool?: TablePool } = {},
): Promise<TableData> {
  const problems: Problem[] = [];
  const report = (problem: Problem): void => void problems.push(problem);
  const parts: LoadedPart[] = [];
  for (const [index, file] of files.entries()) {
    const partName = `${sqlName}_part${index}`;
    try {
      const part = await loaderFor(file)(sql, partName, file, report, firstRows);
      const columns = isCsvFile(file.path) ? speltAsBefore(part.columns, parts) : part.columns;
      const named = columns.map((column) =>
        column.warning && index > 0
          ? { ...column, warning: `${column.warning} (${file.path})` }
          : column,
      );
      parts.push({
        ...part,
        columns: named,
        byName: new Map(named.map((column) => [column.name, column])),
        sqlName: partName,
        partitions: partitionsOf(file.path),
      });
    } catch (error) {
      problems.push(unreadable(file.path, error));
      await sql.query(`DROP TABLE IF EXISTS ${partName}`);
    }
  }

  const rows = parts.reduce((total, part) => total + part.rows, 0);
  const names = unique([
    ...parts.flatMap((part) => part.columns.map(({ name }) => name)),
    ...parts.flatMap((part) => [...part.partitions.keys()]),
    ...(rows === 0 ? declaredColumns : []),
  ]);
  const columns = names.map((name, index) => combinedColumn(name, columnId(index), parts));
  const heldIn = await combineParts(sql, sqlName, columns, parts);
  const data = { sqlName, columns, rows, problems };
  await pool?.add(sql, data, heldIn);
  return data;
}

/** One table's CSV files may each have their header in another case. */
function speltAsBefore(columns: Column[], earlier: readonly Part[]): Column[] {
  if (earlier.length === 0) return columns;
  const known = unique(earlier.flatMap((part) => part.columns.map(({ name }) => name)));
  const free = known.filter((name) => !columns.some((column) => column.name === name));
  return columns.map((column) => {
    if (known.includes(column.name)) return column;
    const at = free.findIndex((name) => foldedName(name) === foldedName(column.name));
    const [name] = at < 0 ? [] : free.splice(at, 1);
    return name === undefined ? column : { ...column, name };
  });
}

function loaderFor({ path }: SourceFile): PartLoader {
  refuseOtherFormat(path);
  if (isJsonFile(path)) return loadJsonPart;
  return isCsvFile(path) ? loadCsvPart : loadParquetPart;
}

/** Parts that disagree on a column's type keep each value as it is, in a JSON column. */
function combinedColumn(name: string, id: string, parts: LoadedPart[]): Column {
  const stored = parts.flatMap((part) => part.byName.get(name) ?? []);
  const typed = stored.filter(({ kind }) => kind !== 'empty');
  const warning = stored.find((column) => column.warning)?.warning;
  const [first] = typed;
  if (!first) {
    const isPartition = parts.some((part) => part.partitions.has(name));
    return { name, id, kind: isPartition ? 'text' : 'empty', type: 'VARCHAR' };
  }
  if (typed.every(({ kind, type }) => kind === first.kind && type === first.type)) {
    return { ...first, id, warning };
  }
  if (typed.every(({ kind, type }) => kind === 'integer' && !/UBIG|HUGE/.test(type))) {
    return { name, id, kind: 'integer', type: 'BIGINT', warning };
  }
  return { name, id, kind: 'json', type: 'VARCHAR', warning };
}

function valueSql(column: Column, part: LoadedPart | undefined): string {
  const stored = part?.byName.get(column.name);
  if (stored) {
    if (stored.kind === column.kind && stored.type === column.type) return stored.id;
    const becomesJson = column.kind === 'json' && stored.kind !== 'empty';
    return becomesJson ? jsonSql(stored) : `CAST(${stored.id} AS ${column.type})`;
  }
  const folderValue = part?.partitions.get(column.name) ?? null;
  if (folderValue === null) return `CAST(NULL AS ${column.type})`;
  const text = column.kind === 'json' ? JSON.stringify(folderValue) : folderValue;
  return `CAST(${quoteText(text)} AS ${column.type})`;
}

/** Gives the name of the table that holds the rows. */
async function combineParts(
  sql: SqlConnection,
  sqlName: string,
  columns: Column[],
  parts: LoadedPart[],
): Promise<string> {
  const select = (position: string, part?: LoadedPart): string => {
    const values = columns.map((column) => `${valueSql(column, part)} AS ${column.id}`);
    return `SELECT ${[`CAST(${position} AS BIGINT) AS pos`, ...values].join(', ')}`;
  };
  const [only] = parts;
  if (only && parts.length === 1) {
    await sql.query(`CREATE VIEW ${sqlName} AS ${select('rowid', only)} FROM ${only.sqlName}`);
    return only.sqlName;
  }
  await sql.query(`CREATE TABLE ${sqlName} AS ${select('0')} LIMIT 0`);
  let offset = 0;
  for (const part of parts) {
    const rows = `${select(`rowid + ${offset}`, part)} FROM ${part.sqlName}`;
    await sql.query(`INSERT INTO ${sqlName} ${rows}`);
    await sql.query(`DROP TABLE ${part.sqlName}`);
    offset += part.rows;
  }
  return sqlName;
}
