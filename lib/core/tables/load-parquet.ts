import { InputError } from '../errors';
import { queryNumber } from '../sql/connection';
import { quoteName } from '../sql/quote';
import { columnId, kindOfType, type Column } from './column';
import { readParquetFooter } from './parquet-footer';
import { refuseMisread, settledType, warningFor } from './parquet-types';
import type { PartLoader } from './part';

export const loadParquetPart: PartLoader = async (sql, sqlName, file, _report, firstRows) => {
  const footer = await readParquetFooter(file);
  refuseMisread(footer.columns);
  await sql.loadParquet(sqlName, file, { rowGroups: footer.rowGroups, firstRows });

  const described = await sql.query(`DESCRIBE ${sqlName}`);
  const rows = await queryNumber(sql, `SELECT count(*) FROM ${sqlName}`);
  if ((rows !== footer.rows && rows !== firstRows) || described.length !== footer.columns.length) {
    throw new InputError(
      `its footer describes ${footer.rows} rows of ${footer.columns.length} columns, ` +
        `but ${rows} rows of ${described.length} could be read`,
    );
  }

  const columns: Column[] = [];
  for (const [index, column] of footer.columns.entries()) {
    const [loadedName, loadedType] = described[index] ?? [];
    const id = columnId(index);
    await sql.query(`ALTER TABLE ${sqlName} RENAME ${quoteName(loadedName ?? '')} TO ${id}`);
    const type = settledType(loadedType ?? 'VARCHAR', column);
    if (type !== loadedType) await sql.query(`ALTER TABLE ${sqlName} ALTER ${id} TYPE ${type}`);
    const { element } = column;
    const kind = element.logical_type?.type === 'NULL' ? 'empty' : kindOfType(type);
    columns.push({ name: element.name, id, kind, type, warning: warningFor(column) });
  }
  return { columns, rows };
};
