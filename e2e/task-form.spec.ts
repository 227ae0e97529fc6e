import type { Locator, Page } from '@playwright/test';
import { expect, test } from './support/test';

/** Opens a picker with the keyboard, and types and picks each of `names` in turn. */
async function pick(page: Page, trigger: Locator, ...names: string[]): Promise<void> {
  await trigger.press('Enter');
  for (const name of names) {
    await expect(page.getByRole('dialog').getByRole('combobox')).toHaveValue('');
    await page.keyboard.type(name);
    await page.keyboard.press('Enter');
  }
  await expect(page.getByRole('dialog')).toBeHidden();
}

test('a task is edited in its form and its JSON, with names offered and findings marked', async ({
  app,
  page,
}) => {
  const { keyboard } = page;
  const button = (within: Locator, name: string): Locator =>
    within.getByRole('button', { name, exact: true });
  const json = page.locator('.monaco-editor .view-lines');
  const problems = page.getByRole('status', { name: 'Problems' });
  await app.openSample();
  await app.jump('TASK-01');
  await keyboard.press('e');
  await app.editorReady();

  await test.step('a picked row and field reach the JSON, typed as the column is', async () => {
    await pick(page, button(app.section('Expected changes'), 'Update a row'), 'cust', 'CUS-012');
    const card = app.group('customers CUS-012');
    await expect(button(card, 'Add a field')).toBeFocused();
    await pick(page, button(card, 'Add a field'), 'limit');
    const limit = card.getByRole('textbox', { name: 'credit_limit_cents' });
    await expect(limit).toBeFocused();
    await expect(card).toContainText(/today NZD [\d,]+\.00/);
    await limit.fill('12.50');
    await expect(card).toContainText('customers.credit_limit_cents holds integers.');
    await limit.fill('9007199254740993');
    await expect(json).toContainText('"credit_limit_cents": 9007199254740993');
    await expect(problems).toContainText(/Line \d+task.unsolvable .*CUS-012 credit_limit_cents/);
    await expect(page.locator('.squiggly-error')).toHaveCount(1);
    await expect(app.section('Impact')).toContainText('TASK-01');
    await button(card, 'Remove the change of CUS-012').press('Enter');
    await keyboard.press('ControlOrMeta+z');
    await expect(limit).toHaveValue('9007199254740993');
    await button(card, 'Remove the change of CUS-012').press('Enter');
    await expect(problems).toHaveText('It fits the task schema.');
  });

  await test.step('an event, a policy and a reason code are chosen', async () => {
    await button(app.main, 'Lose a response').press('Enter');
    await expect(page.getByRole('spinbutton', { name: 'Step' })).toBeFocused();
    await keyboard.press('ArrowUp');
    await pick(page, button(app.main, 'Counted by tool: any tool'), 'dispatch');
    await expect(problems).toContainText('is due at call 2 of dispatch_hire');
    await page.getByRole('spinbutton', { name: 'Step' }).fill('1');
    await pick(page, button(app.main, 'Allow an outcome'), 'held');
    await pick(page, button(app.group('Outcome held'), 'Add a reason code'), 'credit');
  });

  await test.step('the JSON completes a name, shows a record, and the form follows', async () => {
    await app.replaceInEditor('"POL-DISPATCH"', '"POL-DISPATCH", ');
    await expect(app.section('Form')).toContainText('The form waits');
    await keyboard.type('"POL-K');
    await expect(page.locator('.suggest-widget')).toContainText('POL-KEY-ACCOUNTS');
    await keyboard.press('Enter');
    await expect(button(app.main, 'Remove POL-KEY-ACCOUNTS')).toBeVisible();
    await json.getByText('"H-1001"').first().hover();
    await expect(page.locator('.monaco-hover').filter({ hasText: 'hires / H-1001' })).toContainText(
      '"reserved"',
    );
    await keyboard.press('Escape');
    await keyboard.press('Tab');
    await expect(page.locator('.monaco-editor:focus-within')).toHaveCount(0);
  });

  await test.step('a delete, an insert, a forbidden tool and a call are added', async () => {
    const expected = app.section('Expected changes');
    await pick(page, button(expected, 'Delete a row'), 'cust', 'CUS-013');
    await pick(page, button(expected, 'Insert a row'), 'cust', 'CUS-999');
    await pick(page, button(app.main, 'Forbid a tool'), 'extend');
    await pick(page, button(app.main, 'Add a call'), 'search');
  });

  await keyboard.press('ControlOrMeta+s');
  await expect(app.main).toContainText(/CUS-013.*CUS-999/s);
  await expect(app.main).toContainText('extend_hire');
  await expect(app.main).toContainText('search_hires');
  await expect(app.section('Scheduled events')).toContainText(
    'The response to call 1 of dispatch_hire is lost',
  );
  await expect(app.section('Allowed outcomes')).toContainText('with the reason CREDIT_HOLD');
  await expect(app.main.getByRole('link', { name: 'POL-KEY-ACCOUNTS' })).toBeVisible();
});
