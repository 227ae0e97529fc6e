import type { Dashboard } from './dashboard';
import { timeUntil, type Sight } from './stopwatch';

const SLIDER = '[role=slider][aria-label=Timeline]';

/** Follows a link to the episode, from the list of all of them. */
export async function timeOpenEpisode(dashboard: Dashboard, id: string): Promise<number> {
  const { page } = dashboard;
  await dashboard.visit('episodes');
  await dashboard.see({ selector: 'ul[aria-label=Episodes] a' });
  await dashboard.rest();
  // The list shows only its first rows, and searching it would read the episode beforehand.
  const link = await page.evaluateHandle((episode) => {
    const anchor = document.createElement('a');
    anchor.href = `${location.hash}/${episode}`;
    anchor.textContent = episode;
    return document.body.appendChild(anchor);
  }, id);
  const shown: Sight = { selector: `main:has(${SLIDER}) h1`, text: id };
  const milliseconds = await timeUntil(page, () => link.press('Enter'), shown);
  await link.evaluate((anchor) => anchor.remove());
  return milliseconds;
}

/** Shows the episode's first step, and gives its number of steps. */
export async function showFirstStep(dashboard: Dashboard, id: string): Promise<number> {
  await dashboard.visit(`episodes/${id}?seq=1`);
  await dashboard.see({ selector: `main:has(${SLIDER}) h1`, text: id });
  await dashboard.rest();
  return Number(await dashboard.page.locator(SLIDER).getAttribute('aria-valuemax'));
}

function stepShown(index: number): Sight {
  return { selector: `ul[aria-label=Steps] [aria-posinset="${index + 1}"] [aria-current=true]` };
}

/** Walks forwards to the last of `steps`, and backwards again. */
export async function timeStep(
  dashboard: Dashboard,
  round: number,
  steps: number,
): Promise<number> {
  const { page } = dashboard;
  const now = Number(await page.locator(SLIDER).getAttribute('aria-valuenow')) - 1;
  const isForwards = Math.floor(round / (steps - 1)) % 2 === 0;
  await dashboard.rest();
  const act = (): Promise<void> => page.keyboard.press(isForwards ? 'ArrowRight' : 'ArrowLeft');
  return timeUntil(page, act, stepShown(now + (isForwards ? 1 : -1)));
}

/** Clicks the timeline at a place that is far from the last. */
export async function timeJump(
  dashboard: Dashboard,
  round: number,
  steps: number,
): Promise<number> {
  const { page } = dashboard;
  const track = await page.locator(SLIDER).boundingBox();
  if (!track) throw new Error('The timeline is not shown.');
  const x = Math.round(track.x + track.width * (0.02 + 0.96 * ((0.7 + round * 0.382) % 1)));
  const index = Math.floor(((x - track.x) / track.width) * steps);
  const y = track.y + track.height / 2;
  await page.mouse.move(x, y);
  await dashboard.rest();
  return timeUntil(page, () => page.mouse.click(x, y), stepShown(index));
}
