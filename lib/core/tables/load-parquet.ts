import type { SchemaElement } from 'hyparquet';
import { InputError } from '../errors';
import { queryNumber, type SqlConnection } from '../sql/connection';
import { quoteName } from '../sql/quote';
import { columnId, kindOfType, type Column } from './column';
import { readParquetFooter } from './parquet-footer';
import type { PartLoader } from './part';

export const loadParquetPart: PartLoader = async (sql, sqlName, file) => {
  const footer = await readParquetFooter(file);
  await sql.loadParquet(sqlName, file, { rowGroups: footer.rowGroups });

  const described = await sql.query(`DESCRIBE ${sqlName}`);
  const rows = await queryNumber(sql, `SELECT count(*) FROM ${sqlName}`);
  if (rows !== footer.rows || described.length !== footer.columns.length) {
    throw new InputError(
      `its footer describes ${footer.rows} rows of ${footer.columns.length} columns, ` +
        `but ${rows} rows of ${described.length} could be read`,
    );
  }

  const columns: Column[] = [];
  for (const [index, element] of footer.columns.entries()) {
    const [loadedName, loadedType] = described[index] ?? [];
    const id = columnId(index);
    await sql.query(`ALTER TABLE ${sqlName} RENAME ${quoteName(loadedName ?? '')} TO ${id}`);
    const type = await settleType(sql, sqlName, id, loadedType ?? 'VARCHAR', element);
    const kind = element.logical_type?.type === 'NULL' ? 'empty' : kindOfType(type);
    columns.push({ name: element.name, id, kind, type, warning: warningFor(element) });
  }
  return { columns, rows };
};

/** Brings the two Parquet readers to one type where they differ. */
async function settleType(
  sql: SqlConnection,
  sqlName: string,
  id: string,
  type: string,
  element: SchemaElement,
): Promise<string> {
  const alter = `ALTER TABLE ${sqlName} ALTER ${id} TYPE`;
  if (type === 'BLOB' && element.logical_type?.type === 'UUID') {
    await sql.query(`${alter} UUID USING CAST(hex(${id}) AS UUID)`);
    return 'UUID';
  }
  // Parquet's older annotation always meant an instant. Native DuckDB takes it for a local time.
  if (
    type === 'TIMESTAMP' &&
    !element.logical_type &&
    element.converted_type?.startsWith('TIMESTAMP')
  ) {
    await sql.query(`${alter} TIMESTAMPTZ`);
    return 'TIMESTAMP WITH TIME ZONE';
  }
  const isText =
    /^ENUM\(.*\)$|^JSON$/s.test(type) ||
    element.logical_type?.type === 'NULL' ||
    (type === 'BLOB' && element.converted_type === 'ENUM');
  if (!isText) return type;
  await sql.query(`${alter} VARCHAR`);
  return 'VARCHAR';
}

function warningFor({ type, logical_type: logical }: SchemaElement): string | undefined {
  if (type === 'INT96') {
    return 'It is stored as INT96, an old timestamp type. Years outside 1678–2261 may be wrong.';
  }
  if (logical?.type === 'TIMESTAMP' && logical.unit === 'NANOS' && logical.isAdjustedToUTC) {
    return 'It is stored in nanoseconds with a time zone, which DuckDB reads to the microsecond.';
  }
  return undefined;
}
