import { AxeBuilder } from '@axe-core/playwright';
import { jsonLinesText } from '../lib/core/format/json';
import { depotFiles, depotPolicy, depotTask, PARCELS } from '../test/depot-fixture';
import { parquet } from '../test/files';
import { sharedPath } from '../test/shared-data';
import { expect, needsSharedData, test } from './support/test';

const CORRECTED = [2, 7, 9, 14, 23, 27, 29, 33, 35, 37, 38, 44];

test('the impact of a policy edit and of corrected tasks shows before either is saved', async ({
  app,
  page,
}) => {
  needsSharedData();
  const list = (name: string): ReturnType<typeof page.getByRole> =>
    page.getByRole('list', { name, exact: true });
  await app.open(sharedPath('examples/handover'));
  await app.jump('POL-02');
  await app.click('Edit');
  await app.replaceInEditor('9000000', '6000000');
  await expect(list('1 reference fails')).toContainText('TASK-0005');
  await expect(list('1 episode would run differently')).toContainText(
    /EP-05 at step \d.*would end in rejected/,
  );
  await expect(page.locator('footer')).toContainText('Draft: no changes');
  await app.click('Discard changes');
  await app.click('Discard');

  await app.open(sharedPath('public/tau2-airline'));
  await app.go('Tasks');
  await app.click('Replace the tasks from a file');
  await app.choose('Choose a file', sharedPath('public/tau2-airline-corrected/tasks.json'));
  const labels = CORRECTED.map((id) => `Task ${id}`);
  await expect(list('8 episodes turn to passed').getByRole('listitem')).toHaveCount(8);
  await expect(list('12 tasks are graded differently').getByRole('link')).toHaveText(labels);
  await app.click('Replace the tasks');
  await expect(page.getByRole('dialog')).toBeHidden();

  await app.go('Compare');
  await app.main.getByRole('link', { name: 'This release as it was opened' }).click();
  await expect(
    app.main.getByRole('row', { name: 'Tasks graded differently' }).getByRole('link'),
  ).toHaveText(labels);
});

test('two releases compare cell by cell across formats, at an address that survives a reload', async ({
  app,
  page,
}) => {
  const { 'state/parcels.jsonl': _, ...rest } = depotFiles();
  const earlier = {
    ...rest,
    'state/parcels.parquet': await parquet(
      `SELECT *, TIMESTAMPTZ '2026-03-01 09:00:00+00' AS seen, {'w': 1, 'h': 2} AS box
       FROM (VALUES ('P1', 5, 'held'), ('P2', 20, 'held'), ('P0', 1, 'held')) t(id, kg, status)`,
    ),
  };
  const more = { seen: '2026-03-01T10:00:00+01:00', box: { h: 2, w: 1 } };
  await app.open(
    depotFiles({
      'state/parcels.jsonl': jsonLinesText(
        PARCELS.map((row) => ({ ...row, ...more, kg: row.id === 'P2' ? 25 : row.kg })),
      ),
      'tasks.jsonl': jsonLinesText([
        depotTask(1, { instruction: 'Send P1.' }),
        depotTask(2, { allowed_outcomes: ['shipped'] }),
      ]),
      'policies/WEIGHT.md': depotPolicy(30, 'Mind the scales.'),
    }),
  );
  await app.go('Compare');
  await app.choose('Choose a folder', app.folder(earlier, 'earlier'));
  await expect(app.section('What differs')).toContainText(
    'parcels 1 row added, 1 removed, 1 changed',
  );
  await expect(app.main).toContainText(/Earlier: Depot earlier\s*Later: Depot the open one/);
  await expect(app.main.getByRole('row', { name: 'Tasks graded differently' })).toContainText('T2');
  await expect(app.main.getByRole('row', { name: 'Tasks changed in wording only' })).toContainText(
    'T1',
  );

  await app.main.getByRole('link', { name: 'parcels' }).click();
  await expect(app.group('parcels').getByRole('row')).toHaveText([
    'RowColumnEarlierLater',
    'P2kg2025',
  ]);
  await app.click('Removed 1');
  await expect(app.group('parcels')).toContainText('P0');
  await page.reload();
  await expect(app.group('parcels')).toContainText('P0');
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual(
    [],
  );

  await app.click('Swap');
  await expect(app.group('parcels').getByRole('row').last()).toHaveText('P2kg2520');
  await app.click('Policies 1');
  await expect(app.group('WEIGHT').locator('ins')).toHaveText('weight');
});
