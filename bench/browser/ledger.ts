import { LEDGER } from '../releases';
import { firstCell, heading, type Dashboard } from './dashboard';
import type { Asked } from './ledger-questions';
import { timeUntil } from './stopwatch';

const TABLE = `records/${LEDGER}`;

/** Lets the last action's leftovers end, or stands for the user's own pause. */
export type Pause = () => Promise<void>;

export async function showLedger(dashboard: Dashboard, pause: Pause, params = ''): Promise<void> {
  await dashboard.visit(TABLE + params);
  await dashboard.page.waitForTimeout(100);
  await dashboard.see(firstCell(0));
  await pause();
}

/** Clicks the column's heading, which sorts upwards and then downwards. */
export function timeSort({ page }: Dashboard, { column, first }: Asked): Promise<number> {
  const sorted = `main:has([aria-sort] [title="${column}"]) ${firstCell(0).selector}`;
  const act = (): Promise<void> => page.locator(heading(column)).press('Enter');
  return timeUntil(page, act, { selector: sorted, text: first });
}

/** In the sorted ledger, jumps to the last row. */
export async function timeLastRow({ page }: Dashboard, { value, count }: Asked): Promise<number> {
  const grid = page.getByRole('grid');
  const act = (): Promise<void> => grid.press('ControlOrMeta+ArrowDown');
  const milliseconds = await timeUntil(page, act, firstCell(count - 1, value));
  await grid.press('ControlOrMeta+ArrowUp');
  return milliseconds;
}

export async function timeFilter(
  { page }: Dashboard,
  { column, value, first, count }: Asked,
): Promise<number> {
  await page.getByRole('button', { name: 'Filter', exact: true }).click();
  await page.getByLabel('Column', { exact: true }).selectOption(column);
  const field = page.getByLabel('Value', { exact: true });
  // An amount is typed as the grid shows it. The ledger's currencies all have two decimals.
  await field.fill(column.endsWith('_cents') ? `${value}e-2` : value);
  const counted = `main:has([aria-rowcount="${count + 1}"]) ${firstCell(0).selector}`;
  return timeUntil(page, () => field.press('Enter'), { selector: counted, text: first });
}

/** From an entry to its facility's page, until that lists the facility's own entries. */
export async function timeLink(
  dashboard: Dashboard,
  { column, value, first }: Asked,
  pause: Pause,
): Promise<number> {
  const { page } = dashboard;
  const filter = JSON.stringify([{ column, operator: 'is', value }]);
  await showLedger(dashboard, pause, `?filter=${encodeURIComponent(filter)}`);
  const link = page.getByRole('grid').getByRole('link', { name: value, exact: true }).first();
  const listed = { selector: 'main:not(:has([role=grid])) a', text: first };
  return timeUntil(page, () => link.click(), listed);
}
