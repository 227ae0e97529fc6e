import { readFileSync } from 'node:fs';
import { expect, test } from './support/test';

test('a query completes names, runs over tables and events, and downloads', async ({
  app,
  page,
}) => {
  await app.openSample();
  await app.go('SQL');
  await app.editorReady();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type('SELECT on_cred', { delay: 30 });
  await expect(page.locator('.suggest-widget').getByText('on_credit_hold')).toBeVisible();
  await page.keyboard.press('Escape');

  await app.runSql(`SELECT episode_id, episodes.task_id, count(*) AS conflicts FROM events JOIN episodes USING (episode_id)
    WHERE events.outcome = 'conflict' GROUP BY ALL ORDER BY 1;`);
  await expect(app.gridColumn(1)).toHaveText(['EP-02', 'EP-10']);
  expect(readFileSync(await app.download('CSV'), 'utf8')).toBe(
    '\uFEFFepisode_id,task_id,conflicts\r\nEP-02,TASK-02,1\r\nEP-10,TASK-02,1\r\n',
  );

  await app.runSql(
    'SELECT (SELECT count(*) FROM tasks), (SELECT count(*) > 0 FROM changes), (SELECT count(*) FROM hires)',
  );
  await expect(page.getByRole('gridcell')).toHaveText(['8', 'true', '300']);
  const editor = page.locator('.view-lines');
  await editor.click();
  await page.goBack();
  await expect(app.gridColumn(1)).toHaveText(['EP-02', 'EP-10']);
  await expect(editor).toContainText('conflicts');

  await page.keyboard.insertText('-- not-yet-run');
  await page.reload();
  await expect(app.gridColumn(1)).toHaveText(['EP-02', 'EP-10']);
  await expect(editor).toContainText('not-yet-run');
});

test('a query cannot write, tells its line when wrong, and can be cancelled', async ({
  app,
  page,
}) => {
  await app.openSample();
  await app.go('SQL');
  await app.runSql('DELETE FROM hires');
  await expect(app.main.getByRole('alert').filter({ hasText: 'read-only' })).toBeVisible();
  await app.runSql('SELECT hire_id,\n  colour\nFROM hires');
  await expect(app.main.getByRole('alert').filter({ hasText: 'colour' })).toContainText('LINE 2');

  await app.runSql('SELECT sum(i) FROM range(1000000000000000) t(i)');
  await expect(app.main.getByText('Running')).toHaveCSS('opacity', '1');
  await app.click('Cancel');
  await app.runSql('SELECT count(*) FROM hires');
  await expect(page.getByRole('gridcell')).toHaveText(['300']);
});

test('a query kept as an invariant is checked, and its finding leads back to its rows', async ({
  app,
  page,
}) => {
  await app.openSample();
  await app.go('SQL');
  await app.runSql("SELECT depot_id FROM depots WHERE depot_id > 'DEP-3'");
  await app.click('Keep as invariant');
  await page.getByLabel('Id', { exact: true }).fill('three-depots');
  await app.click('Keep it');
  await expect(page.getByRole('dialog')).toBeHidden();
  await app.go('Checks');
  await app.group('table.invariant').getByRole('link', { name: 'three-depots' }).click();
  await expect(app.gridColumn(1)).toHaveText(['DEP-4', 'DEP-5']);
});

test('an invariant that needs time zones is unchecked here, and is not called broken', async ({
  app,
  page,
}) => {
  await app.openSample();
  await app.go('SQL');
  await app.runSql('SELECT depot_id FROM depots WHERE year(now()) < 2000');
  await app.click('Keep as invariant');
  await page.getByLabel('Id', { exact: true }).fill('this-century');
  await app.click('Keep it');
  await expect(page.getByRole('dialog')).toBeHidden();
  await app.go('Checks');
  await app.main.getByText('Not checked', { exact: true }).click();
  await expect(app.main).toContainText('Only the command line can work with time zones');
});

test('joins on a JSON argument, and shows a table without losing what is being typed', async ({
  app,
  page,
}) => {
  await app.openSample();
  await app.go('SQL');
  const query =
    "SELECT DISTINCT hire_id FROM events e JOIN hires h ON hire_id = e.args->>'hire_id' ORDER BY 1 LIMIT 1";
  await app.runSql(query);
  await expect(app.gridColumn(1)).toHaveText(['H-1001']);

  await app.main.getByText('depots', { exact: true }).click();
  await app.click('Show rows');
  await expect(app.main.getByRole('status')).toHaveText('5 rows of depots');
  await page.reload();
  await expect(app.gridColumn(1).first()).toHaveText('DEP-1');
  await app.click('Run');
  await expect(app.gridColumn(1)).toHaveText(['H-1001']);
});
