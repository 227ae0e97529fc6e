import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { samplePath } from './support/sample';
import { unzip } from './support/stock-tools';
import { expect, test } from './support/test';

test('a builder renames, edits, deletes and hides, then reviews, undoes and exports', async ({
  app,
  page,
}) => {
  const dialog = page.getByRole('dialog');
  const rail = page.getByRole('navigation', { name: 'Screens' });
  await app.openSample();

  await app.jump('dispatch_hire');
  await page.keyboard.press('r');
  await dialog.getByRole('textbox', { name: 'Name' }).fill('get_hire');
  await expect(dialog).toContainText('There is already a tool "get_hire"');
  await dialog.getByRole('textbox', { name: 'Name' }).fill('send_hire');
  await expect(dialog.getByRole('list', { name: 'tasks.jsonl' })).toContainText(
    'dispatch_hire → send_hire',
  );
  await page.keyboard.press('Enter');
  await expect(app.main.getByRole('heading', { level: 1 })).toHaveText('send_hire');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(app.main.getByRole('heading', { level: 1 })).toHaveText('dispatch_hire');
  await expect(rail).toContainText('Changes 0');
  await page.keyboard.press('ControlOrMeta+Shift+z');
  await expect(rail).toContainText('Changes 1');

  await app.jump('POL-KEY-ACCOUNTS');
  await expect(app.section('Conflicts')).toContainText('settled by an override');
  await app.click('Edit');
  await app.replaceInEditor('1200000', '600000');
  await expect(app.section('Impact')).toContainText('1 reference fails');
  await app.saveEdit();

  await app.jump('POL-EXTENSIONS');
  await app.click('More actions');
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(dialog).toContainText(/still refers? to POL-EXTENSIONS/);
  await app.click('Delete');
  await expect(rail).toContainText('Policies 2');

  await app.go('Manifest');
  await app.group('customers').getByTitle('Choose what agents must not see').click();
  await page.getByRole('checkbox', { name: 'name', exact: true }).check();
  await expect(rail).toContainText('Changes 4');

  await page.reload();
  await app.go('Changes');
  await expect(app.group('POL-KEY-ACCOUNTS, changed').locator('ins')).toHaveText('600000');
  await expect(app.group('customers, changed')).toContainText('+hidden: name');
  await expect(app.section('Impact')).toContainText('POL-EXTENSIONS');
  for (const name of ['POL-EXTENSIONS', 'POL-KEY-ACCOUNTS']) await app.click(`Revert ${name}`);
  await expect(rail).toContainText('Changes 2');
  await expect(app.section('Impact')).not.toContainText('reference fails');

  await app.go('Export');
  // The recorded results still show the column that is now hidden.
  await page.getByLabel(/^Export with \d+ open errors$/).check();
  const folder = unzip(await app.download('Export zip without signing'));
  const read = (root: string, path: string): string => readFileSync(join(root, path), 'utf8');
  for (const path of ['tasks.jsonl', 'tools.json', 'events.jsonl']) {
    expect(read(folder, path)).toBe(
      read(samplePath(), path).replaceAll('"dispatch_hire"', '"send_hire"'),
    );
  }
  expect(JSON.parse(read(folder, 'manifest.json'))).toMatchObject({
    tables: { customers: { hidden: expect.arrayContaining(['name']) as string[] } },
  });
});
