import { readFileSync } from 'node:fs';
import { looseFixture } from '../test/loose-fixture';
import { sharedPath } from '../test/shared-data';
import { expect, needsSharedData, test } from './support/test';

test('a mapping is inferred, previewed, corrected, saved and offered again', async ({
  app,
  page,
}) => {
  await app.open(await looseFixture());
  await expect(app.group('Files')).toContainText('Some are not listed');
  await expect(
    app.section('Files').getByRole('row', { name: /parcels.parquet table 2 6 6 .* count matches/ }),
  ).toBeVisible();
  await app.main.getByRole('link', { name: 'Review the mapping' }).click();
  await app.group('parcels').getByRole('link', { name: '1 orphan of 5' }).click();
  await expect(app.gridColumn(1)).toHaveText(['P-6']);

  await app.go('Mapping');
  await app.click('Events');
  await app.click('Next line');
  await app.click('Next line');
  await expect(app.section('Preview')).toContainText('outcomeWAVED_THROUGH');
  await page.getByLabel('Meaning of WAVED_THROUGH').selectOption('applied');
  await expect(app.section('Preview')).toContainText('outcomeapplied');
  const saved = JSON.parse(readFileSync(await app.download('Download'), 'utf8')) as unknown;
  expect(saved).toMatchObject({
    events: { outcomes: { WAVED_THROUGH: 'applied', STALE: 'conflict' } },
  });

  await page.reload();
  await expect(page.getByLabel('Meaning of WAVED_THROUGH')).toHaveValue('applied');

  await app.go('Checks');
  await app.waive('table.orphan', 'Courier 999 has left.');

  await app.open(await looseFixture(8));
  await expect(app.main).toContainText('for which you saved a mapping and 1 waiver');
  await app.go('Checks');
  await app.waive('table.orphan', 'Still gone.');
  await page.reload();
  await app.go('Overview');
  await expect(app.main).toContainText('for which you saved a mapping.');
  await app.click('Use here too');
  await expect(app.section('Can I ship this?')).toContainText('1 waived');
  await app.jump('R1');
  await page.keyboard.press('End');
  await expect(
    app.main.getByRole('list', { name: 'Steps' }).getByRole('listitem').last(),
  ).toContainText('applied');
  await expect(app.group('parcels P-1')).toContainText('v9 → v10');
});

test('a link can be removed and added, and a file given another role', async ({ app, page }) => {
  await app.open(await looseFixture());
  await app.go('Mapping');
  await app.click('Remove the link courier_id');
  await app.go('Overview');
  await expect(app.section('Tables and links')).toContainText('0 inferred links');

  await app.go('Mapping');
  await app.group('parcels').getByRole('button', { name: 'Add a link' }).click();
  await page.getByLabel('Column or path').fill('courier_id');
  await app.click('Add');
  await expect(app.group('parcels')).toContainText('1 orphan of 5');

  await app.click('Files');
  await page.getByLabel('What rules/delivery.md holds').selectOption('other');
  await expect(page.getByRole('link', { name: /^Policies/ })).toBeHidden();
  await app.click('Reset');
  await page.getByRole('dialog').getByRole('button', { name: 'Reset' }).click();
  await expect(page.getByRole('link', { name: 'Policies 1' })).toBeVisible();
});

test('a table is renamed in all its files, and a message can be dismissed beside a dialog', async ({
  app,
  page,
}) => {
  const messages = page.getByRole('log', { name: 'Messages' });
  await app.openSample();
  await app.go('Mapping');
  await app.choose('Load', `${app.folder({ 'bad.json': '{' })}/bad.json`);
  await expect(messages).toContainText('bad.json is not a usable mapping');
  await app.click('Files');
  await page.getByLabel('The table of state/customers.jsonl').fill('clients');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Both files' })).toBeFocused();
  await messages.getByRole('button', { name: 'Dismiss' }).click();
  await expect(messages).toBeEmpty();
  await app.click('Both files');
  await app.click('Tables');
  await expect(app.group('clients').getByRole('button', { name: 'risk_note' })).toBeVisible();
  await expect(app.group('hires')).toContainText(/customer_id.*clients.*all 300 resolve/);
  await expect(app.group('customers')).toBeHidden();
});

test('the loose examples open with no manual step', async ({ app, page }) => {
  needsSharedData();
  await app.open(sharedPath('examples/booking-loose'));
  await expect(app.section('Tables and links')).toContainText('7 tables, 7 inferred links');
  await expect(app.group('Files')).toContainText('Counts matchThe manifest states 8 row counts');

  await app.open(sharedPath('examples/handover-loose'));
  await app.jump('run-2');
  const change = app.group('handover_packages HP-002');
  await expect(change).toContainText('v3 → v4');
  await expect(change.getByRole('row', { name: 'recipient_team_id TEAM-3 TEAM-4' })).toBeVisible();
  await page.keyboard.press('ArrowRight');
  await expect(app.section('Why')).toContainText('expected HP-002 at v3, but it was at v4');
  await page.keyboard.press('ArrowRight');
  await expect(change).toContainText('v4 → v5');
  await expect(change.getByRole('row', { name: 'status ready transferred' })).toBeVisible();
});
