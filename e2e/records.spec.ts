import { readFileSync } from 'node:fs';
import { parquet } from '../test/files';
import { expect, test } from './support/test';

test('the grid sorts, filters, searches, resizes, hides, copies and downloads', async ({
  app,
  page,
}) => {
  await app.open({
    'state/bolts.parquet': await parquet(`
      SELECT 'B-' || i AS bolt_id, ['steel', 'brass', 'steel'][i % 3 + 1] AS metal, i AS length,
        CASE WHEN i = 7 THEN '=SUM(A1)' END AS note FROM range(1, 301) t(i)`),
  });
  await app.go('Records');
  const status = app.main.getByRole('status');
  await app.click('length');
  await app.click('length');
  await expect(app.gridColumn(1).first()).toHaveText('B-300');

  await app.click('brass: 100 rows');
  await expect(status).toHaveText('100 of 300 rows');
  await app.click(/^1 to 25: 9 rows/);
  await expect(app.gridColumn(3)).toHaveText(['25', '22', '19', '16', '13', '10', '7', '4', '1']);
  await app.click('Filter');
  await page.getByLabel('Column', { exact: true }).selectOption('length');
  await page.getByLabel('Condition').selectOption('at-most');
  await page.getByLabel('Value').fill('9.5');
  await app.click('Add filter');
  await expect(status).toHaveText('3 of 300 rows');

  await app.click('Columns');
  await page.getByRole('checkbox', { name: 'metal' }).uncheck();
  await page.keyboard.press('Escape');
  await page.reload();
  await expect(app.gridColumn(2)).toHaveText(['7', '4', '1']);
  expect(readFileSync(await app.download('CSV'), 'utf8')).toBe(
    '\uFEFFbolt_id,length,note\r\nB-7,7,"\'=SUM(A1)"\r\nB-4,4,\r\nB-1,1,\r\n',
  );

  await app.gridColumn(2).first().click();
  await page.keyboard.press('Shift+ArrowDown');
  await page.keyboard.press('Shift+ArrowLeft');
  await page.keyboard.press('ControlOrMeta+c');
  await expect.poll(() => app.clipboard()).toBe('B-7\t7\nB-4\t4');

  const header = page.getByRole('columnheader').first();
  const before = (await header.boundingBox()) ?? { x: 0, y: 0, width: 0 };
  await page.mouse.move(before.x + before.width - 1, before.y + 10);
  await page.mouse.down();
  await page.mouse.move(before.x + before.width + 99, before.y + 10, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => (await header.boundingBox())?.width).toBe(before.width + 100);

  await page.getByLabel('Search rows').fill('sum(');
  await expect(app.gridColumn(1)).toHaveText(['B-7']);
  await page.goBack();
  await expect(status).toHaveText('9 of 300 rows');
});

test('the last of a million rows can be reached', async ({ app, page }) => {
  await app.open({
    'state/ticks.parquet': await parquet('SELECT i AS tick_id FROM range(1, 1000001) t(i)'),
  });
  await app.go('Records');
  await page.getByRole('grid').evaluate((grid) => (grid.scrollTop = grid.scrollHeight));
  await expect(app.gridColumn(1).last()).toHaveText('1000000');
  await expect(app.gridColumn(1).last()).toBeInViewport({ ratio: 0.9 });
  expect(await page.getByRole('row').count()).toBeLessThan(40);

  await app.main.getByRole('link', { name: '1000000' }).click();
  await expect(app.section('Fields')).toBeVisible();
  await page.goBack();
  await expect(app.gridColumn(1).last()).toHaveText('1000000');
});

test('a record shows its links both ways and what mentions it, in any snapshot', async ({
  app,
  page,
}) => {
  await app.openSample();
  await app.jump('H-1003');
  await expect(app.section('Points to')).toContainText('EQ-12');
  await expect(app.section('Pointed to by')).toContainText('charges');
  await expect(app.section('Tasks').getByRole('link')).toHaveText(['TASK-03']);
  await expect(app.section('Episodes').getByRole('link')).toHaveText([
    'EP-03',
    'versions',
    'EP-11',
    'versions',
  ]);
  await expect(app.section('Handoff notes')).toContainText('NOTE-1');

  await page.getByLabel('Snapshot').selectOption('month-end');
  await app.section('Points to').getByRole('link', { name: 'CUS-003' }).click();
  await expect(page.getByLabel('Snapshot')).toHaveValue('month-end');
  await expect(page.getByRole('navigation', { name: 'Trail' })).toHaveText(
    'hires H-1003customers CUS-003',
  );
});

test.describe('in Los Angeles', () => {
  test.use({ timezoneId: 'America/Los_Angeles' });

  test('values stay exact, and text stays text', async ({ app, page }) => {
    await page.setViewportSize({ width: 2600, height: 900 });
    await app.open({
      'state/odd.parquet': await parquet(`
        SELECT * FROM (VALUES
          (9007199254740992, -0.05::DECIMAL(9,2), DATE '2026-03-01', TIMESTAMPTZ '2026-03-01 00:30:00.000001+00', 1250, 'JPY',
            'null', 'NaN'::DOUBLE, [{'p': 19.90::DECIMAL(9,2)}], '0190a8c0-0000-7000-8000-000000000001'::UUID),
          (9007199254740993, 19.90, NULL, NULL, 1250, 'KWD', '<img src=x onerror=alert(1)>', NULL, NULL, NULL),
          (1, NULL, NULL, NULL, 1250, 'AUD', '', 1.5, [], NULL)
        ) t(id, "a""b", day, "at", amount_cents, currency, __proto__, "owner.team", "order", uuid)`),
    });
    await app.go('Records');
    const expected = [
      ['9007199254740992', '9007199254740993', '1'],
      ['-0.05', '19.90', 'null'],
      ['2026-03-01', 'null', 'null'],
      ['2026-03-01T00:30:00.000001Z', 'null', 'null'],
      ['JPY 1,250', 'KWD 1.250', 'AUD 12.50'],
      ['JPY', 'KWD', 'AUD'],
      ['null', '<img src=x onerror=alert(1)>', 'empty'],
      ['NaN', 'null', '1.5'],
      ['[1] {p: 19.90}', 'null', '[]'],
      ['0190a8c0-0000-7000-8000-000000000001', 'null', 'null'],
    ];
    for (const [index, cells] of expected.entries())
      await expect(app.gridColumn(index + 1)).toHaveText(cells);
    await expect(app.gridColumn(7).first().getByText('null')).toHaveCSS('font-style', 'normal');
    await expect(app.gridColumn(8).nth(1).getByText('null')).toHaveCSS('font-style', 'italic');

    await app.main.getByRole('link', { name: '9007199254740993' }).click();
    await expect(app.section('Fields')).toContainText('KWD 1.250 (1250)');
    await expect(app.section('Fields').getByRole('table')).toHaveCount(1);
  });
});
