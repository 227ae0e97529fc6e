import { readFileSync } from 'node:fs';
import { viewAsCsv } from '../lib/core/inspect/csv';
import { withRelease } from '../lib/node/open-from-disk';
import { sharedPath } from '../test/shared-data';
import { expect, needsSharedData, test } from './support/test';

const REFUSED_IN_THE_BROWSER = [
  'byte_stream_split_extended',
  'dict-page-offset-zero',
  'float16_nonzeros_and_nans',
  'float16_zeros_and_nans',
  'floating_orders_nan_count',
  'repeated_no_annotation',
];

test('each Parquet test file gives the terminal’s values in the browser, or a message that names it', async ({
  app,
  page,
}) => {
  needsSharedData();
  test.slow();
  const folder = sharedPath('public/parquet-testing');
  await app.open(folder);
  const address = page.url().replace(/overview$/, 'records');
  const unread: string[] = [];

  await withRelease(folder, {}, async (release) => {
    for (const name of release.tables.names) {
      await page.goto(`${address}/${name}`);
      await expect(app.main.getByRole('heading', { name, exact: true })).toBeVisible();
      const native = await release.tables.get(name);
      if ((await app.main.getByRole('list', { name: 'Problems in reading' }).count()) > 0) {
        await expect(app.main.getByRole('list', { name: 'Problems in reading' })).toContainText(
          name,
        );
        unread.push(name);
      } else if (native.columns.some(({ warning }) => warning)) {
        await expect(app.main).toContainText('It is stored');
      } else if (native.problems.length === 0) {
        const view = {
          table: name,
          snapshot: 'base',
          filters: [],
          search: '',
          sort: null,
          hidden: [],
        };
        const expected = await viewAsCsv({ release, sql: release.tables.warehouse.sql }, view);
        const shown = readFileSync(await app.download('CSV'), 'utf8');
        // Its nested timestamps have Parquet's older annotation, for which only the browser shows the Z.
        const comparable = name === 'nested_structs.rust' ? shown.replaceAll(':00Z', ':00') : shown;
        expect.soft(comparable === expected.join(''), name).toBe(true);
      }
    }
  });
  expect(unread).toEqual(REFUSED_IN_THE_BROWSER);
});
