import { join } from 'node:path';
import { looseFixture } from '../test/loose-fixture';
import { samplePath } from './support/sample';
import { serve } from './support/serve';
import { expect, test } from './support/test';

const TASK = '{"task_id": "T-1", "instruction": "Sweep the yard."}\n';

test('a dropped folder opens whole, without its debris, and is listed as recent', async ({
  app,
  page,
}) => {
  const policies = Array.from(
    { length: 130 },
    (_, index) => [`yard/policies/P${index}.md`, `# Rule ${index}`] as const,
  );
  await app.home();
  await expect(app.main).toContainText('releases of agent environments');
  await app.drop([
    app.folder({
      'yard/tasks.jsonl': TASK,
      'yard/.DS_Store': 'x',
      ...Object.fromEntries(policies),
    }),
  ]);
  await expect(page.getByRole('link', { name: 'Policies 130' })).toBeVisible();
  await expect(app.section('Files')).toContainText('Skipped as system files: .DS_Store');

  await app.idle();
  await page.getByTitle('Open another release').click();
  await app.section('Recent releases').getByRole('link', { name: /^yard/ }).click();
  await expect(page.getByRole('link', { name: 'Policies 130' })).toBeVisible();
  await page.goBack();
  await app.click('Forget yard');
  await expect(app.section('Recent releases')).toBeHidden();
  await page.goForward();
  await expect(app.main.getByRole('alert')).toContainText('this browser has no copy');
});

test('loose files open, and a second release with the same names shows nothing of the first', async ({
  app,
}) => {
  const pick = async (rows: string): Promise<void> => {
    const folder = app.folder({ 'tasks.jsonl': TASK, 'tools.csv': rows });
    await app.home();
    await app.choose('Choose a zip or files', [
      join(folder, 'tasks.jsonl'),
      join(folder, 'tools.csv'),
    ]);
    await app.go('Records');
  };
  await pick('tool_id;name\n007;broom\n');
  await expect(app.gridColumn(1)).toHaveText(['007']);
  await pick('tool_id;name\n008;shovel\n');
  await expect(app.gridColumn(2)).toHaveText(['shovel']);
});

test('what cannot be opened is named with its cause, and the rest still opens', async ({ app }) => {
  const refusal = async (files: Record<string, string>): Promise<void> => {
    await app.home();
    await app.choose('Choose a folder', app.folder(files, 'holiday'));
  };
  await refusal({ 'photo.jpg': 'x' });
  await expect(app.main.getByRole('alert')).toContainText('holiday holds no tables or tasks');
  await refusal({ 'manifest.json': '{"format": "waybill/2"}' });
  await expect(app.main.getByRole('alert')).toContainText('Made by a newer Waybill');

  await app.open({
    'tasks.jsonl': TASK,
    'state/yards.parquet': 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n',
  });
  await expect(app.main.getByRole('list', { name: 'Problems in reading' })).toContainText(
    'state/yards.parquet: this is a Git LFS pointer',
  );
  await app.go('Tasks');
  await expect(app.section('Instruction')).toContainText('Sweep the yard.');
});

test('opening shows progress and can be cancelled', async ({ app, page, context }) => {
  // Holds the database back, so that the opening lasts for as long as the test needs.
  await context.route('**/duckdb-eh.wasm', () => undefined);
  await app.home();
  await app.choose('Choose a folder', app.folder({ 'tasks.jsonl': TASK }));
  await expect(page.getByRole('progressbar', { name: 'Starting the database' })).toBeVisible();
  await context.unrouteAll();
  await app.click('Cancel');
  await app.choose('Choose a folder', samplePath());
  await expect(page.getByRole('heading', { name: 'Equipment hire desk' })).toBeVisible();
});

test('waybill open RELEASE prints an address with that release open', async ({ app, page }) => {
  const map = join(
    app.folder({ 'map.json': '{"files": {"rules/delivery.md": {"kind": "other"}}}' }),
    'map.json',
  );
  const served = await serve(app.folder(await looseFixture(), 'depot'), '--map', map);
  try {
    await page.goto(served.url);
    await app.jump('P-4');
    await page.reload();
    await expect(app.section('Points to')).toContainText('Courier 3');
    await expect(page.getByRole('link', { name: /^Policies/ })).toBeHidden();
  } finally {
    served.stop();
  }
});
