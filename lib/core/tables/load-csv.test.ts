import { expect, it } from 'vitest';
import { openFiles } from '../../../test/releases';
import { selectRows } from './rows';

async function read(csv: string): Promise<{ rows: unknown[]; problems: string[] }> {
  const { tables } = await openFiles({ 'orders.csv': csv });
  const table = await tables.get('orders');
  const rows = await selectRows(tables.warehouse.sql, table, 'true');
  return { rows, problems: table.problems.map(({ message }) => message) };
}

it('drops the space after a separator only where the header has it too', async () => {
  expect((await read('id, total\nO-1, 5\n')).rows).toEqual([{ id: 'O-1', total: 5 }]);
  expect((await read('id,total\nO-1, 5\n')).rows).toEqual([{ id: 'O-1', total: ' 5' }]);
});

it('refuses a title above the header, and names both lines', async () => {
  expect(await read('March report,,\n,,\nid,total,paid\nO-1,5,true\n')).toEqual({
    rows: [],
    problems: [expect.stringContaining('line 1 looks like a title, and line 3 like the header')],
  });
});

it('reads the unnamed index columns that pandas writes', async () => {
  expect((await read(',,id\n0,1,O-1\n')).rows).toEqual([{ column1: 0, column2: 1, id: 'O-1' }]);
});
