import { expect, test } from 'vitest';
import { sqlOf } from '../../../test/connection';
import { HOSTS, rowsOf } from '../../../test/inputs/hosts';

const WIDE = Array.from({ length: 2_000 }, (_, at) => `c${at}`);

test.each(HOSTS)(
  'in the $name, small tables of one shape share a table, and keep their rows',
  async (host) => {
    const release = await host.open({
      'manifest.json': '{"format": "waybill/1", "files": []}',
      'state/a.csv': `${WIDE.join()}\n${WIDE.join()}\n`,
      'state/b.jsonl': '{"id": 2, "note": "x"}\n{"id": 1, "note": null}\n',
      'state/c.jsonl': '{"id": 1.5, "note": "z"}\n',
      'state/d.jsonl': '{"key": 4, "text": "w"}\n',
    });
    const { tables } = release;
    const held = async (): Promise<number> => {
      const own = `starts_with(table_name, '${tables.warehouse.namespace}_')`;
      return (await sqlOf(release).query(`SELECT table_name FROM duckdb_tables() WHERE ${own}`))
        .length;
    };
    await tables.get('a');
    expect([
      await rowsOf(release, 'b'),
      await rowsOf(release, 'c'),
      await rowsOf(release, 'd'),
    ]).toEqual([
      [
        { id: 2, note: 'x' },
        { id: 1, note: null },
      ],
      [{ id: 1.5, note: 'z' }],
      [{ key: 4, text: 'w' }],
    ]);
    expect(await held()).toBe(3);
    await tables.warehouse.dispose();
    expect(await held()).toBe(0);
  },
);
