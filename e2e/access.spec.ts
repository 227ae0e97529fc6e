import type { Locator } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { samplePath } from './support/sample';
import { expect, test } from './support/test';

const MAX_TABS = 80;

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
  const screens = page
    .getByRole('navigation', { name: 'Screens' })
    .getByRole('list')
    .first()
    .locator('> li > a');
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
  const button = (name: string): Locator => page.getByRole('button', { name, exact: true });
  const tabTo = async (target: Locator): Promise<void> => {
    await target.waitFor();
    for (let presses = 0; presses < MAX_TABS; presses += 1) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await keyboard.press('Tab');
    }
    throw new Error(`Tab does not reach ${String(target)}.`);
  };
  const press = async (name: string): Promise<void> => {
    await tabTo(button(name));
    await keyboard.press('Enter');
  };
  const type = async (keys: string): Promise<void> => {
    await keyboard.type(keys);
    await app.idle();
  };

  await app.home();
  const chooser = page.waitForEvent('filechooser');
  await press('Choose a folder');
  await (await chooser).setFiles(samplePath());
  await app.idle();

  await type('gr');
  await tabTo(page.getByRole('grid'));
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await expect(page.getByRole('grid')).toBeHidden();

  await type('ge');
  await type('n');
  await type('1mRetried.');
  await keyboard.press('Enter');
  await expect(app.section('Your review').getByRole('button', { pressed: true })).toHaveText(
    /Agent/,
  );
  await type('?');
  await expect(page.getByRole('region', { name: 'On this screen' })).toContainText('Next failure');
  await expect(page.getByRole('region', { name: 'In an editor' })).toContainText('Esc then Tab');
  await keyboard.press('Escape');

  await test.step('an editor inside a dialog lets the focus go', async () => {
    await type('v');
    await type('h');
    await app.editorReady();
    await keyboard.press('End');
    await keyboard.press('Escape');
    await press('Keep the note');
    await expect(page.getByRole('dialog')).toBeHidden();
  });

  await type('gt');
  await type('n');
  await keyboard.press('Enter');
  await tabTo(page.getByRole('textbox', { name: 'Instruction' }));
  await type('Count the stock.');
  await app.editorReady();
  // Round the page, and so through the form and the JSON.
  await press('Save to draft');
  await expect(app.section('Instruction')).toContainText('Count the stock.');

  await type('gx');
  await press('Create a key');
  await tabTo(page.getByRole('button', { name: /^Export/ }));
  const download = page.waitForEvent('download');
  await keyboard.press('Enter');
  expect((await download).suggestedFilename()).toMatch(/\.zip$/);
});
