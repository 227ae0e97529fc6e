import type { Dashboard } from './dashboard';
import { timeUntil } from './stopwatch';

const LETTER = 'q';

/** Opens a task's editor, with the cursor in a value of its expected state. */
export async function startEditing(dashboard: Dashboard, task: string): Promise<void> {
  const { page } = dashboard;
  await dashboard.visit(`tasks/${task}`);
  await page.getByRole('button', { name: 'Edit', exact: true }).click();
  await page.locator('.monaco-editor .view-lines').click();
  await page.keyboard.press('ControlOrMeta+Home');
  await page.keyboard.press('ControlOrMeta+f');
  await page.getByRole('textbox', { name: 'Find', exact: true }).fill('"status": "');
  await dashboard.see({ selector: '.find-widget .matchesCount', text: '1 of' });
  await page.keyboard.press('Escape');
  await page.keyboard.press('ArrowRight');
}

/** Types one more letter, until the panel has the reference's new failure and the episodes' verdicts. */
export async function timeImpact(dashboard: Dashboard, round: number): Promise<number> {
  const { page } = dashboard;
  await dashboard.rest();
  const settled = { selector: 'section[aria-busy=false]', text: `"${LETTER.repeat(round + 1)}` };
  return timeUntil(page, () => page.keyboard.press(LETTER), settled);
}
