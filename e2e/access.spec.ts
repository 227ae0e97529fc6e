import { join } from 'node:path';
import type { Locator } from '@playwright/test';
import { jsonLinesText } from '../lib/core/format/json';
import { depotTask } from '../test/depot-fixture';
import { expectAccessible } from './support/axe';
import { Keys } from './support/keys';
import { samplePath } from './support/sample';
import { expect, test } from './support/test';

test('axe finds nothing serious on any screen, in either theme', async ({ app, page }) => {
  test.slow();
  const { keyboard } = page;
  const scan = (screen: string): Promise<void> => expectAccessible(page, screen);
  const scanDialog = async (name: string, open: () => Promise<void>): Promise<void> => {
    await open();
    await page.getByRole('dialog').waitFor();
    await scan(name);
    await keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toBeHidden();
  };
  await app.home();
  await app.main.waitFor();
  await scan('The first page');
  await scanDialog('Keys', () => keyboard.press('?'));
  await page.getByRole('link', { name: /^Design a pilot/ }).click();
  await page.getByRole('button', { name: /^Handover/ }).click();
  await app.editorReady();
  await scan('Design, with no release');
  await app.openSample();

  await app.jump('TASK-02');
  await scanDialog('Rename', () => keyboard.press('r'));
  await scanDialog('Palette', () => keyboard.press('ControlOrMeta+k'));
  await scanDialog('Delete', async () => {
    await keyboard.press('Delete');
    await page.getByRole('region', { name: 'What still refers to it' }).waitFor();
    await app.idle();
  });
  await scanDialog('Replace the tasks', async () => {
    await app.click('Replace the tasks from a file');
    const tasks = app.folder({ 'tasks.jsonl': jsonLinesText([depotTask(1)]) });
    await app.choose('Choose a file', join(tasks, 'tasks.jsonl'));
    await page.getByText('tasks.jsonl holds 1 task').waitFor();
    await app.idle();
  });
  await app.main.getByRole('link', { name: /tasks\.jsonl/ }).click();
  await app.main.getByRole('list', { name: 'Lines' }).waitFor();
  await scan('A file');
  await page.goBack();
  await app.click('Edit');
  await app.replaceInEditor('"on_hire"', '7');
  await app.idle();
  await scan('Task editor');
  await scanDialog('Picker', () => app.click('Add a policy'));
  await app.saveEdit();
  await app.click('Play');
  await app.play('get_hire', { hire_id: 'H-1002' });
  await scan('Play');
  for (const id of ['POL-DISPATCH', 'dispatch_hire']) {
    await app.jump(id);
    await app.click('Edit');
    await app.editorReady();
    await scan(`Editor of ${id}`);
  }
  for (const id of ['H-1003', 'EP-11', 'EP-02']) {
    await app.jump(id);
    await scan(id);
  }

  // Taken from the page, so that a new screen or tab cannot be forgotten.
  await app.click('Show 1 unused');
  const screens = page.getByRole('navigation', { name: 'Screens' }).locator('div > ul > li > a');
  expect(await screens.count()).toBeGreaterThan(10);
  for (const screen of await screens.all()) {
    await screen.click();
    await app.idle();
    const name = await screen.innerText();
    await scan(name);
    const tabs = app.main
      .getByRole('group', { name: /^(View|Part|Result|Audience)$/ })
      .getByRole('button');
    for (const tab of (await tabs.all()).slice(1)) {
      await tab.click();
      await app.idle();
      await scan(`${name}: ${await tab.innerText()}`);
    }
  }
});

test('a release is opened, debugged, edited and exported with the keyboard alone', async ({
  app,
  page,
}) => {
  const { keyboard } = page;
  const keys = new Keys(app);
  await app.home();
  await keys.choose('Choose a folder', samplePath());
  await app.idle();

  await keys.type('gr');
  await keys.tabTo(page.getByRole('grid'));
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await expect(page.getByRole('grid')).toBeHidden();

  await keys.type('ge');
  await keys.type('n');
  await keys.type('1mRetried.');
  await keyboard.press('Enter');
  await expect(app.section('Your review').getByRole('button', { pressed: true })).toHaveText(
    /Agent/,
  );
  await keys.type('?');
  await expect(page.getByRole('region', { name: 'On this screen' })).toContainText('Next failure');
  await expect(page.getByRole('region', { name: 'In an editor' })).toContainText('Esc then Tab');
  await keyboard.press('Escape');

  await test.step('an editor inside a dialog lets the focus go', async () => {
    await keys.type('v');
    await keys.type('h');
    await app.editorReady();
    await keyboard.press('End');
    await keyboard.press('Escape');
    await keys.press('Keep the note');
    await expect(page.getByRole('dialog')).toBeHidden();
  });

  await keys.type('gt');
  await keys.type('n');
  await keyboard.press('Enter');
  await keys.tabTo(page.getByRole('textbox', { name: 'Instruction' }));
  await keys.type('Count the stock.');
  await app.editorReady();
  // Round the page, and so through the form and the JSON.
  await keys.press('Save to draft');
  await expect(app.section('Instruction')).toContainText('Count the stock.');

  await keys.type('gx');
  await keys.press('Create a key');
  await keys.tabTo(page.getByRole('button', { name: /^Export/ }));
  const download = page.waitForEvent('download');
  await keyboard.press('Enter');
  expect((await download).suggestedFilename()).toMatch(/\.zip$/);
});

test('Design, Play, SQL, Mapping, Compare and backups keep the focus for the keyboard', async ({
  app,
  page,
}, info) => {
  const { keyboard } = page;
  const keys = new Keys(app);
  const field = (name: string): Locator => page.getByLabel(name, { exact: true });
  const backup = info.outputPath('backup.json');

  await test.step('Design', async () => {
    await app.home();
    await keys.press(page.getByRole('link', { name: /^Design a pilot/ }));
    await keys.press(app.section('Start a spec').getByRole('button', { name: /^Booking/ }));
    await keys.expectFocusKept();
    await keyboard.press('?');
    await expect(page.locator('[role=dialog]')).toHaveCount(1);
    await keyboard.press('Escape');
    await keys.tabTo(field('Tasks'));
    await keyboard.type('12');
    await keyboard.press('ControlOrMeta+s');
    await keys.press('Save it');
    await expect(field('Tasks')).toBeFocused();
    await keys.press('Generate', 'Shift+Tab');
    await expect(page.getByRole('link', { name: 'Tasks 12' })).toBeVisible();
    await app.idle();
  });

  await test.step('Play', async () => {
    await keys.type('gt');
    await keys.press(app.main.getByText('Play', { exact: true }));
    await keys.press('Call');
    await keys.tabTo(field('Outcome'));
    await keyboard.type('booked\n');
    await expect(app.section('Keep this run')).toBeFocused();
    await keys.press('Reset', 'Shift+Tab');
    await keys.press('Start again');
    await expect(app.main).toContainText('0 calls');
    await keys.expectFocusKept();
  });

  await test.step('SQL', async () => {
    await keys.type('gs');
    await app.editorReady();
    await keyboard.press('ControlOrMeta+a');
    await keyboard.type('SELECT 6 * 7, -(0::DOUBLE)');
    await keyboard.press('ControlOrMeta+Enter');
    await keyboard.press('Escape');
    await keys.tabTo(page.getByRole('grid'));
    await expect(page.getByRole('gridcell')).toHaveText(['42', '-0']);
  });

  await test.step('Mapping', async () => {
    await keys.type('gm');
    await keys.press(app.main.getByRole('button', { name: /^Remove the link/ }).first());
    await expect(app.main).toContainText('saved in the draft');
    await app.idle();
    await keys.expectFocusKept();
  });

  await test.step('Compare', async () => {
    await keys.type('gv');
    await keys.press(app.main.getByRole('link', { name: 'as it was opened' }));
    await keys.press('Swap');
    await expect(page).toHaveURL(/swap/);
    await app.idle();
    await keys.expectFocusKept();
  });

  await test.step('Backup and restore', async () => {
    await keys.press('Backup');
    const download = page.waitForEvent('download');
    await keys.press('Download a backup');
    await (await download).saveAs(backup);
    await keyboard.press('Escape');
    await expect(page.getByRole('button', { name: 'Backup', exact: true })).toBeFocused();
    await keyboard.press('ControlOrMeta+z');
    await expect(page.locator('footer')).toContainText('Draft: no changes');
    await keys.press('Backup');
    await keys.choose('Restore a backup', backup);
    await keys.press(/^Restore \d/);
    await expect(page.locator('footer')).toContainText('Draft: 1 change');
    await expect(page.getByRole('button', { name: 'Backup', exact: true })).toBeFocused();
  });
});
