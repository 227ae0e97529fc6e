import type { App } from './support/app';
import { expect, test } from './support/test';
import { messages, show, typeInPolicy, YARD } from './support/yard';

/** Two more policies, so that J has somewhere to go twice. */
const RELEASE = { ...YARD, 'policies/haste.md': 'Make haste.', 'policies/rest.md': 'Take rest.' };

interface Press {
  key: string;
  ctrlKey?: boolean;
}

/** Presses keys and then asks for the tasks, with no turn for the page in between. */
async function pressAndLeave(app: App, keys: Press[]): Promise<void> {
  await app.page.evaluate(async (presses) => {
    for (const press of presses) {
      document.body.dispatchEvent(new KeyboardEvent('keydown', { ...press, bubbles: true }));
      await Promise.resolve();
    }
    location.hash = location.hash.replace(/policies.*/, 'tasks');
    // Writes an address that is waiting, as the router's timer might at this very moment.
    document.body.click();
  }, keys);
}

async function expectTasks(app: App): Promise<void> {
  await app.idle();
  await expect(app.main).toContainText('Sweep.');
  await expect(app.page).toHaveURL(/\/tasks$/);
}

test('the view that was asked for last is the one shown, and the one in the address', async ({
  app,
}) => {
  await app.open(RELEASE);

  await test.step('straight after the address was rewritten', async () => {
    await show(app, 'policies/care');
    await pressAndLeave(app, [{ key: 'j' }]);
    await expectTasks(app);
    await app.page.goBack();
    await expect(app.main).toContainText('Make haste.');
  });

  await test.step('while an address waits to be written', async () => {
    await show(app, 'policies/care');
    await pressAndLeave(app, [{ key: 'j' }, { key: 'j' }]);
    await expectTasks(app);
  });

  await test.step('while an edit is being saved', async () => {
    await typeInPolicy(app, 'care', 'heed');
    await expect(app.page.getByRole('button', { name: 'Save to draft' })).toBeEnabled();
    await pressAndLeave(app, [{ key: 's', ctrlKey: true }]);
    await expect(messages(app)).toContainText('Saved');
    await expectTasks(app);
  });
});
