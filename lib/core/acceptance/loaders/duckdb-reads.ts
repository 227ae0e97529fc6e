import { groupBy } from '../../collections';
import { quoteName, quoteText } from '../../sql/quote';
import type { Column } from '../../tables/column';
import type { DataFile, LoaderPlan } from './plan';

/** DuckDB takes a path as a glob or a URL, unless it is escaped and plainly relative. */
export function duckdbPath(path: string): string {
  return `./${path.replace(/[*?[]/g, '[$&]')}`;
}

/** A query for the rows of some files. Without `columns`, text is read but not typed. */
export function rowsSql(files: readonly DataFile[], columns?: readonly Column[]): string {
  const alike = groupBy(files, ({ format, delimiter, skip }) => `${format} ${delimiter} ${skip}`);
  return [...alike.values()].map((group) => readerSql(group, columns)).join(' UNION ALL BY NAME ');
}

function readerSql(files: readonly DataFile[], columns: readonly Column[] | undefined): string {
  const [first] = files;
  const paths = files.map(({ path }) => quoteText(duckdbPath(path))).join(', ');
  const source = files.length > 1 ? `[${paths}]` : paths;
  const union = files.length > 1 ? ', union_by_name = true' : '';
  const types = columns
    ?.map(
      ({ name, kind, type }) => `${quoteText(name)}: ${quoteText(kind === 'json' ? 'JSON' : type)}`,
    )
    .join(', ');

  if (first?.format === 'csv') {
    const dialect = `delim = ${quoteText(first.delimiter)}, quote = '"', escape = '"', skip = ${first.skip}`;
    const typing = types ? `types = {${types}}` : 'all_varchar = true';
    return `FROM read_csv(${source}, header = true, ${dialect}, ${typing}${union})`;
  }
  if (first?.format === 'parquet') return `FROM read_parquet(${source}${union})`;
  return types
    ? `FROM read_json(${source}, format = 'auto', columns = {${types}})`
    : `FROM read_json_objects(${source}, format = 'auto')`;
}

/** The statements that load every table, and the tasks as one JSON value a row. */
export function loadStatements({ tables, tasks }: LoaderPlan): string[] {
  const reads = tables.map(({ name, files, columns }) => ({ name, rows: rowsSql(files, columns) }));
  if (tasks.length > 0) reads.push({ name: 'tasks', rows: rowsSql(tasks) });
  const taken = new Set<string>();
  return reads.map(({ name, rows }) => {
    // To DuckDB, `Team` and `team` are one name.
    let free = name;
    while (taken.has(free.toLowerCase())) free += '_';
    taken.add(free.toLowerCase());
    return `CREATE TABLE ${quoteName(free)} AS ${rows}`;
  });
}
