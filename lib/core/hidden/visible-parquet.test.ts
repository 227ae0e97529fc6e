import { expect, onTestFinished, test } from 'vitest';
import { parquet } from '../../../test/files';
import { hasSharedData, sharedPath, WITHOUT_SHARED_DATA } from '../../../test/shared-data';
import { wasmDatabase } from '../../../test/wasm-database';
import { diskSource } from '../../node/disk-source';
import { NativeDatabase } from '../../node/duckdb';
import { collectBytes } from '../bytes';
import { memoryFile, type SourceFile } from '../files/source';
import type { SqlConnection } from '../sql/connection';
import { loadTable } from '../tables/load-table';
import { selectList } from '../tables/rows';
import { parquetPart } from './visible-parquet';

let loaded = 0;

/** The names, types and values of a file's columns but `hidden`. Nothing, if it cannot be read. */
async function content(sql: SqlConnection, file: SourceFile, hidden?: string): Promise<unknown> {
  const { sqlName, columns, problems } = await loadTable(sql, `t${(loaded += 1)}`, [file], []);
  if (problems.some(({ code }) => code === 'file.unreadable')) return undefined;
  const kept = columns.filter(({ name }) => name !== hidden);
  const rows = await sql.query(`SELECT ${selectList(kept)} FROM ${sqlName} ORDER BY pos`);
  return JSON.stringify([kept.map(({ name, type }) => [name, type]), rows]);
}

/** Hides the first column where there is another, so that every later one has to move. */
async function rewritten(file: SourceFile): Promise<{ copy: SourceFile; hidden?: string }> {
  const part = await parquetPart(file);
  const hidden = part.columns.length > 1 ? part.columns.slice(0, 1) : [];
  const outgoing = part.without(new Set(hidden));
  const copy = memoryFile(file.path, await collectBytes(outgoing.chunks()));
  expect(copy.size).toBe(outgoing.size);
  return { copy, hidden: hidden[0] };
}

test('a file without rows keeps its other columns, for the browser’s decoder too', async () => {
  const file = memoryFile('none.parquet', await parquet("SELECT 'x' AS truth, 1 AS id LIMIT 0"));
  const { copy } = await rewritten(file);
  expect(await content(await wasmDatabase(), copy)).toBe('[[["id","INTEGER"]],[]]');
});

test.skipIf(!hasSharedData)(
  `each of Apache’s test files keeps its other columns exact (${WITHOUT_SHARED_DATA})`,
  async () => {
    const sql = await NativeDatabase.start();
    onTestFinished(() => sql.close());
    const { files } = await diskSource(sharedPath('public/parquet-testing'));
    let compared = 0;
    for (const file of files.filter(({ path }) => path.endsWith('.parquet'))) {
      const { copy, hidden } = await rewritten(file);
      const before = await content(sql, file, hidden);
      if (before === undefined) continue;
      expect(await content(sql, copy), file.path).toBe(before);
      compared += 1;
    }
    expect(compared).toBeGreaterThanOrEqual(55);
  },
);
