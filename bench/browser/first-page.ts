import { serve } from '../../e2e/support/serve';
import type { Bench } from '../context';
import { withPage } from './browser';
import { CHOOSING_MS } from './dashboard';

/** A class name that only Monaco's own code holds. */
const MONACO = 'monaco-scrollable-element';

/** How much of what the first page downloads is Monaco. */
export function measureFirstPage({ results, scratch }: Bench): Promise<void> {
  return results.repeat('monaco', 1, async () => {
    const served = await serve();
    try {
      const urls = await withPage(scratch, async (page) => {
        const requested: string[] = [];
        page.context().on('request', (request) => requested.push(request.url()));
        await page.goto(served.url);
        await page.waitForTimeout(CHOOSING_MS);
        return requested.filter((url) => /\.(js|css)$/.test(url));
      });
      const texts = await Promise.all(urls.map(async (url) => (await fetch(url)).text()));
      if (texts.length === 0) throw new Error('The first page loaded no script.');
      return texts.reduce((total, text) => total + (text.includes(MONACO) ? text.length : 0), 0);
    } finally {
      served.stop();
    }
  });
}
