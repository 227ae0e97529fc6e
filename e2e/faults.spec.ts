import type { Page, Worker } from '@playwright/test';
import { utf8 } from '../lib/core/bytes';
import { keyFromSeed } from '../lib/core/signing/keys';
import { signBytes } from '../lib/core/signing/signature';
import { parquet } from '../test/files';
import { App } from './support/app';
import { hostFiles } from './support/file-host';
import { expect, test } from './support/test';
import { messages, show, typeInPolicy, YARD } from './support/yard';

function workerOf(page: Page, kind: 'release' | 'database'): Worker {
  const name = kind === 'database' ? 'duckdb' : 'turbopack-worker';
  // The first is the oldest. Monaco's start later.
  const worker = page.workers().find((running) => running.url().includes(name));
  if (!worker) throw new Error(`No ${kind} worker is running.`);
  return worker;
}

test('each fault ends in a message and a working page, with the draft intact', async ({
  page,
  context,
}, info) => {
  const host = await hostFiles('/');
  const app = new App(page, `${host.origin}/`, info);
  const notes = await parquet(
    "SELECT i AS id, repeat('note ', 200) || i AS text FROM range(50000) t(i)",
  );
  const tables = { notes: { key: 'id' } };
  const manifest = JSON.stringify({ format: 'waybill/1', files: [], tables });
  const recovers = async (message: string): Promise<void> => {
    await expect(app.main.getByRole('alert')).toContainText(message);
    await expect(app.main).toContainText('draft: 1 change');
    Object.assign(host, { without: undefined, prelude: '' });
    await app.click('Try again');
    await expect(page.locator('footer')).toContainText('Draft: 1 change');
  };
  try {
    await app.open({ ...YARD, 'state/notes.parquet': notes, 'manifest.json': manifest });
    await typeInPolicy(app, 'care', 'heed');
    await app.saveEdit();

    await workerOf(page, 'release').evaluate(() =>
      setTimeout(() => reportError(new Error('boom'))),
    );
    await recovers('stopped (Uncaught Error: boom)');
    await app.idle();
    await workerOf(page, 'database').evaluate(() => setTimeout(close));
    await recovers('stopped (its database ended)');

    host.without = /parquet_wasm/;
    await page.reload();
    await recovers('The Parquet decoder could not be loaded');
    host.without = /duckdb-eh.wasm/;
    await page.reload();
    await recovers('The database engine could not be loaded');

    // The database gets no more memory than it starts with, as on a machine that has none left.
    host.prelude = `WebAssembly.Memory.prototype.grow = new Proxy(WebAssembly.Memory.prototype.grow, {
      apply(grow, memory, [pages]) {
        if (memory.buffer.byteLength + pages * 65536 > 40e6) throw new RangeError('Unable to grow');
        return grow.call(memory, pages);
      },
    });`;
    await page.reload();
    await recovers('ran out of memory');

    await context.route('**/duckdb-eh.wasm', () => undefined);
    await page.reload();
    await app.click('Cancel');
    await expect(messages(app)).toContainText('Opening was cancelled');
    await context.unrouteAll();
    await page.reload();
    await app.main.getByRole('link', { name: /draft: 1 change/ }).click();
    await app.idle();
    await show(app, 'policies/care');
    await expect(app.main).toContainText('Take heed.');
  } finally {
    host.stop();
  }
});

test('the build works from a plain file host, under a sub-path and without HTTPS', async ({
  browser,
}, info) => {
  const host = await hostFiles('/tools/way%20bill/');
  const context = await browser.newContext({ permissions: [], proxy: { server: host.origin } });
  try {
    const page = await context.newPage();
    const app = new App(page, 'http://files.test/tools/way%20bill/', info);
    context.on('weberror', (fault) => app.faults.push(fault.error().message));
    await app.openSample();
    expect(await page.evaluate(() => 'subtle' in crypto)).toBe(false);
    await app.go('SQL');
    await app.editorReady();
    await app.go('Export');
    await expect(app.section('Signing key')).toContainText('only to pages on HTTPS or localhost');
    await app.click('Export zip without signing');
    await expect(app.section('Download')).toContainText('keeps its id');
    const signature = await signBytes(await keyFromSeed(new Uint8Array(32), ''), utf8('{}'));
    await app.open({ ...YARD, 'manifest.json': '{}', 'manifest.json.sig': signature });
    await expect(app.group('Signature')).toContainText('Not checkedSignatures need WebCrypto');

    const refused = await page.evaluate(async () => {
      const directives: string[] = [];
      addEventListener('securitypolicyviolation', (event) =>
        directives.push(event.effectiveDirective),
      );
      document.head.append(Object.assign(document.createElement('script'), { text: 'ran = true' }));
      new Image().src = 'http://other.test/image';
      await fetch('http://other.test/data').catch(() => undefined);
      await new Promise((done) => setTimeout(done, 200));
      return directives.sort();
    });
    expect(refused).toEqual(['connect-src', 'img-src', 'script-src-elem']);
    expect([host.misses.filter((url) => url.includes('.test/')), app.faults]).toEqual([[], []]);
  } finally {
    await context.close();
    host.stop();
  }
});

test('under waybill open, neither the page nor a worker can reach another origin', async ({
  app,
  page,
}) => {
  const other = await hostFiles('/nothing/');
  try {
    await app.open(YARD);
    const request = (url: string): Promise<string> =>
      fetch(url, { mode: 'no-cors' }).then(
        () => 'sent',
        () => 'refused',
      );
    const answers = [
      await page.evaluate(request, other.origin),
      await workerOf(page, 'release').evaluate(request, other.origin),
      await workerOf(page, 'database').evaluate(request, other.origin),
    ];
    expect([answers, other.misses]).toEqual([['refused', 'refused', 'refused'], []]);
    // Every other test would fail on such an attempt.
    await expect.poll(() => app.faults.length).toBeGreaterThanOrEqual(3);
    app.faults.length = 0;
  } finally {
    other.stop();
  }
});
