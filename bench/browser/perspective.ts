import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@perspective-dev/client';
import { readParquet } from 'parquet-wasm/node';
import { packageRoot } from '../../lib/node/package-root';
import { withPage } from './browser';
import { CHOOSING_MS } from './dashboard';

/** Nothing listens here: every request is answered from the installed package. */
const ORIGIN = 'http://localhost';
const PAGE = `<input type="file"><script type="module">
  import perspective from '/client/dist/cdn/perspective.js';
  await perspective.init_client(fetch('/client/dist/wasm/perspective-js.wasm'));
  window.perspective = await perspective.worker();
</script>`;

/** Perspective reads no Parquet. The conversion is not counted against it. */
export async function writeAsArrow(parquetPath: string, scratch: string): Promise<string> {
  const path = join(scratch, 'ledger.arrow');
  await writeFile(
    path,
    readParquet(await readFile(parquetPath), { batchSize: 65_536 }).intoIPCStream(),
  );
  return path;
}

/** Runs in the page. */
async function loadAndSort(
  column: string,
): Promise<{ loaded: number; sorted: number; rows: number }> {
  const { perspective } = window as unknown as { perspective: Client };
  const start = performance.now();
  const bytes = await document.querySelector('input')?.files?.[0]?.arrayBuffer();
  const table = await perspective.table(bytes ?? '');
  await (await table.view()).to_columns({ end_row: 50 });
  const loaded = performance.now() - start;
  await (await table.view({ sort: [[column, 'asc']] })).to_columns({ end_row: 50 });
  return { loaded, sorted: performance.now() - start, rows: await table.size() };
}

/** Times Perspective's engine alone, already started, with nothing painted. */
export function timePerspective(
  scratch: string,
  arrowPath: string,
  column: string,
): ReturnType<typeof loadAndSort> {
  return withPage(scratch, async (page) => {
    await page.context().route(`${ORIGIN}/**`, (route) => {
      const { pathname } = new URL(route.request().url());
      return pathname === '/'
        ? route.fulfill({ body: PAGE, contentType: 'text/html' })
        : route.fulfill({ path: join(packageRoot(), 'node_modules/@perspective-dev', pathname) });
    });
    await page.goto(`${ORIGIN}/`);
    await page.waitForFunction(() => 'perspective' in window);
    await page.waitForTimeout(CHOOSING_MS);
    await page.locator('input').setInputFiles(arrowPath);
    return page.evaluate(loadAndSort, column);
  });
}
