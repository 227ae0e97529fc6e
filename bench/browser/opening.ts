import { ROUNDS, type Bench } from '../context';
import { memoryInUse } from '../memory';
import type { BenchRelease } from '../releases';
import {
  CHOOSING_MS,
  firstCell,
  heading,
  LEDGER_LINK,
  withDashboard,
  type Dashboard,
} from './dashboard';
import { SORT_COLUMN, type LedgerQuestions } from './ledger-questions';
import { timePerspective, writeAsArrow } from './perspective';
import { timeSights, timeUntil } from './stopwatch';

const REOPENINGS = 10;

/** Chooses the files, opens the ledger as soon as it is offered, and sorts it as soon as it shows. */
async function openAndSort(
  dashboard: Dashboard,
  release: BenchRelease,
  { sorts }: LedgerQuestions,
): Promise<{ shown: number; sorted: number }> {
  const [, shown = NaN, , sorted = NaN] = await timeSights(
    dashboard.page,
    () => dashboard.choose(release),
    [
      LEDGER_LINK,
      firstCell(0),
      { selector: heading(SORT_COLUMN), click: true },
      { selector: `main:has([aria-sort]) ${firstCell(0).selector}`, text: sorts[0]?.first },
    ],
  );
  return { shown, sorted };
}

export async function measureOpening(
  { results, release, scratch }: Bench,
  questions: () => Promise<LedgerQuestions>,
): Promise<void> {
  await results.attempt(['perspective-load', 'perspective-sort'], async () => {
    const { ledgerPath, counts } = await release('L');
    const arrow = await writeAsArrow(ledgerPath, scratch);
    for (let round = 0; round < ROUNDS.slow; round += 1) {
      const { loaded, sorted, rows } = await timePerspective(scratch, arrow, SORT_COLUMN);
      if (rows !== counts.ledgerRows) throw new Error(`Perspective loaded ${rows} rows.`);
      results.add('perspective-load', loaded);
      results.add('perspective-sort', sorted);
    }
  });

  await results.attempt(['first-rows', 'first-sort'], async () => {
    const [large, asked] = [await release('L'), await questions()];
    for (let round = 0; round < ROUNDS.slow; round += 1) {
      const { shown, sorted } = await withDashboard(scratch, (dashboard) =>
        openAndSort(dashboard, large, asked),
      );
      results.add('first-rows', shown);
      results.add('first-sort', sorted);
    }
  });

  await results.attempt(['closed-early', 'closed-late'], async () => {
    const [large, asked] = [await release('L'), await questions()];
    const held = await withDashboard(scratch, (dashboard) => reopen(dashboard, large, asked));
    for (const bytes of held.slice(0, 3)) results.add('closed-early', bytes);
    for (const bytes of held.slice(-3)) results.add('closed-late', bytes);
  });

  await results.repeat('refusal', 1, async () => {
    const huge = await release('10L');
    const refusal = { selector: 'main [role=alert]', text: 'waybill ' };
    return withDashboard(scratch, (dashboard) =>
      timeUntil(dashboard.page, () => dashboard.choose(huge), refusal),
    );
  });
}

/** The browser's memory after each closing. */
async function reopen(
  dashboard: Dashboard,
  release: BenchRelease,
  questions: LedgerQuestions,
): Promise<number[]> {
  const { page } = dashboard;
  const held: number[] = [];
  for (let round = 0; round < REOPENINGS; round += 1) {
    await openAndSort(dashboard, release, questions);
    await page.getByTitle('Open another release').click();
    await page.waitForTimeout(CHOOSING_MS);
    await page.requestGC();
    held.push(memoryInUse());
  }
  return held;
}
