import type { Page } from '@playwright/test';

/** Something that the page comes to show. */
export interface Sight {
  selector: string;
  /** Part of its text. */
  text?: string;
  /** It is then clicked, with none of the delay that a driver outside the page would add. */
  click?: boolean;
  /** What is awaited is that nothing matches. */
  absent?: boolean;
}

const TIMEOUT_MS = 10 * 60_000;
const QUICK_TIMEOUT_MS = 90_000;

/** Runs in the page, so it may use nothing from outside itself. */
function watch({ sights, timeout }: { sights: Sight[]; timeout: number }): {
  laps: Promise<number[]>;
} {
  const acted = new Promise<number>((resolve) => {
    for (const type of ['click', 'pointerdown', 'keydown', 'change', 'wheel']) {
      addEventListener(type, ({ timeStamp }) => resolve(timeStamp), { capture: true, once: true });
    }
  });
  const nextFrame = (): Promise<unknown> => new Promise(requestAnimationFrame);
  // A message posted from a frame's callback arrives once that frame has been painted.
  const painted = (): Promise<unknown> =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
  const find = ({ selector, text = '' }: Sight): Element | undefined =>
    [...document.querySelectorAll(selector)].find(
      (element) => text === '' || element.textContent.includes(text),
    );

  const time = async (): Promise<number[]> => {
    const start = await acted;
    const laps: number[] = [];
    for (const sight of sights) {
      do {
        await nextFrame();
        if (performance.now() - start > timeout)
          throw new Error(`Never saw ${JSON.stringify(sight)}`);
      } while ((find(sight) === undefined) !== (sight.absent ?? false));
      await painted();
      laps.push(performance.now() - start);
      const click = new MouseEvent('click', { bubbles: true, cancelable: true });
      if (sight.click) find(sight)?.dispatchEvent(click);
    }
    return laps;
  };
  return { laps: time() };
}

/** The milliseconds from the input that `act` gives until each sight, in turn, has been painted. */
export async function timeSights(
  page: Page,
  act: () => Promise<unknown>,
  sights: Sight[],
  { isSlow = false } = {},
): Promise<number[]> {
  const timeout = isSlow ? TIMEOUT_MS : QUICK_TIMEOUT_MS;
  const watcher = await page.evaluateHandle(watch, { sights, timeout });
  try {
    await act();
    return await watcher.evaluate(({ laps }) => laps);
  } finally {
    await watcher.dispose();
  }
}

export async function timeUntil(
  page: Page,
  act: () => Promise<unknown>,
  ...sights: Sight[]
): Promise<number> {
  return (await timeSights(page, act, sights)).at(-1) ?? NaN;
}
