import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { CheckReport } from '../lib/core/checks/finding';
import { INVARIANT_TIMEOUT_MS } from '../lib/core/checks/invariants';
import { looseFixture } from '../test/loose-fixture';
import { sharedPath } from '../test/shared-data';
import { WAYBILL } from './support/serve';
import { expect, needsSharedData, test } from './support/test';

function checkInTerminal(...args: string[]): CheckReport {
  const { stdout } = spawnSync(process.execPath, [WAYBILL, 'check', '--json', ...args], {
    encoding: 'utf8',
  });
  return JSON.parse(stdout) as CheckReport;
}

test('a sound release is ready to ship, until an edit breaks a task', async ({ app }) => {
  await app.openSample();
  await expect(app.section('Can I ship this?')).toHaveText(
    /^Ready to shipRead \d+ tables, 8 tasks and \d+ episodes\. No findings\. Every check that applies ran, but it is not signed yet\.$/,
  );
  await app.go('Checks');
  await app.click('Coverage');
  await expect(app.section('An agent that does nothing')).toContainText('It passes 0 of 8 tasks');
  await expect(app.section('Guards never tripped')).toContainText('OUT_OF_STOCK');

  await app.jump('POL-KEY-ACCOUNTS');
  await app.click('Edit');
  await app.replaceInEditor('1200000', '100');
  await app.saveEdit();
  await app.go('Overview');
  await expect(app.section('Can I ship this?')).toContainText('Not ready to ship');
  await app.jump('TASK-06');
  await app.section('Findings').getByRole('link', { name: 'How to fix it' }).first().click();
  await expect(app.group('task.unsolvable')).toContainText(
    /Why it matters.*How to fix it.*TASK-06/,
  );
});

test('a workbook is reported as unread, until it is said to be no part of the data', async ({
  app,
  page,
}) => {
  await app.open({ ...(await looseFixture()), 'rates.xlsx': 'PK' });
  await page.getByRole('link', { name: '1 file was not read in full' }).click();
  await expect(app.group('file.unread')).toContainText(/rates\.xlsx.*It is a workbook/);
  await app.click('It is no part of the data');
  await expect(app.group('file.unread')).toBeHidden();
  await app.go('Export');
  await expect(app.section('Can I ship this?')).toContainText(/Read \d+ tables/);
  await expect(app.section('Can I ship this?')).not.toContainText('not read in full');
});

test('a finding lands on its very rows or line, and a waiver is exported under the signature', async ({
  app,
  page,
}) => {
  const files = await looseFixture();
  await app.open({ ...files, 'extra_tasks.jsonl': '{"id": 2, "prompt": "Rest."}\n{"id": 3, "pro' });
  await app.go('Checks');
  await app
    .group('line.invalid')
    .getByRole('link', { name: 'extra_tasks.jsonl', exact: true })
    .click();
  await expect(app.main.locator('[aria-current=true]')).toHaveText('2{"id": 3, "pro');
  await app.main.getByRole('link', { name: '1', exact: true }).click();
  await expect(app.main.locator('[aria-current=true]')).toContainText('Rest.');
  await page.goBack();
  await page.goBack();
  await app.group('table.orphan').getByRole('link', { name: 'parcels.courier_id' }).click();
  await expect(app.gridColumn(1)).toHaveText(['P-6']);
  await expect(app.section('Findings')).toContainText('999');
  await page.goBack();

  await expect(app.group('file.unlisted').getByRole('button', { name: 'Waive' })).toHaveCount(0);
  await app.waive('table.orphan', 'Courier 999 has left.');
  await app.click('Waived 1');
  await expect(app.main.getByRole('listitem')).toHaveCount(1);
  await app.click('Not checked');
  await expect(app.main).toContainText('task.unsolvable');

  await app.go('Export');
  await app.click('Create a key');
  await page.getByLabel(/^Export with \d+ open errors?$/).check();
  const zip = await app.download('Export signed zip');
  expect(checkInTerminal(zip).findings).toContainEqual(
    expect.objectContaining({ code: 'table.orphan', waived: true }),
  );
  await app.open(zip);
  await expect(
    app.section('Files').getByRole('row', { name: /waivers.jsonl.*matches/ }),
  ).toBeVisible();
});

test('an invariant that writes or reads a file is a finding, and nothing else happens', async ({
  app,
}) => {
  const invariants = Object.entries({
    writes: 'DELETE FROM t',
    escapes: 'SELECT 1) x; DROP TABLE t; SELECT * FROM (SELECT 1',
    reads: "SELECT * FROM read_text('/etc/hostname')",
    fetches: "SELECT * FROM 'https://example.com/a.csv'",
  }).map(([id, sql]) => ({ id, sql }));
  await app.open({ 'manifest.json': JSON.stringify({ invariants }), 't.jsonl': '{"id": 1}' });
  await app.go('Checks');
  await expect(app.group('table.invariant').getByRole('listitem')).toHaveCount(4);
  await app.go('Records');
  await expect(app.gridColumn(1)).toHaveText(['1']);
});

test('the dashboard answers while an invariant runs for ever, and that ends as a finding', async ({
  app,
  page,
}) => {
  const invariants = [{ id: 'endless', sql: 'SELECT sum(i) FROM range(1000000000000000) r(i)' }];
  // The time is up when this test says so, which spares it a minute's wait.
  const holdTimeout = (limit: number): void => {
    const [timeout, timeIsUp] = [AbortSignal.timeout.bind(AbortSignal), new AbortController()];
    AbortSignal.timeout = (ms) =>
      ms === limit ? AbortSignal.any([timeout(ms), timeIsUp.signal]) : timeout(ms);
    addEventListener('time is up', () => timeIsUp.abort(new DOMException('', 'TimeoutError')));
  };
  page.on(
    'worker',
    (worker) => void worker.evaluate(holdTimeout, INVARIANT_TIMEOUT_MS).catch(String),
  );
  await app.home();
  await app.choose(
    'Choose a folder',
    app.folder({ 'manifest.json': JSON.stringify({ invariants }), 't.jsonl': '{"id": 1}' }),
  );
  await expect(app.section('Can I ship this?')).toContainText(/invariant/);
  await page.getByRole('link', { name: /^Records/ }).click();
  await expect(app.gridColumn(1)).toHaveText(['1']);
  await page.getByRole('link', { name: /^Checks/ }).click();
  await expect(app.main.getByRole('progressbar')).toBeVisible();
  for (const worker of page.workers())
    void worker.evaluate(() => dispatchEvent(new Event('time is up'))).catch(String);
  await expect(app.group('table.invariant')).toContainText('endless', { timeout: 150_000 });
});

for (const release of [
  'examples/handover',
  'examples/handover-defects',
  'examples/handover-loose',
  'examples/booking-loose',
  'public/tau2-airline',
  'public/tau2-retail',
]) {
  test(`${release} gives the same report in the browser and the terminal`, async ({
    app,
  }, info) => {
    needsSharedData();
    const fromTerminal = info.outputPath('terminal.html');
    await app.open(sharedPath(release));
    await app.go('Checks');
    const fromBrowser = await app.download('Save report');
    checkInTerminal(sharedPath(release), '--html', fromTerminal);
    expect(readFileSync(fromBrowser, 'utf8')).toBe(readFileSync(fromTerminal, 'utf8'));
  });
}

test('a stale write lands on its step', async ({ app }) => {
  needsSharedData();
  await app.open(sharedPath('examples/handover-loose'));
  await app.go('Checks');
  await app.group('episode.stale-write').getByRole('link', { name: 'run-4' }).click();
  await expect(app.group('handover_packages HP-002')).toContainText('v4 → v5');
  await expect(app.section('Findings')).toContainText('version');
});
