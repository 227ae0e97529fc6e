import { test as base, expect } from '@playwright/test';
import { hasSharedData, WITHOUT_SHARED_DATA } from '../../test/shared-data';
import { App } from './app';
import { serve, type Served } from './serve';

export { expect };

/** Every test runs against the production build, and fails on a request to another origin, a breach of the security policy or an uncaught error. */
export const test = base.extend<{ app: App }, { served: Served }>({
  served: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the fixtures from this pattern
    async ({}, use) => {
      const served = await serve();
      await use(served);
      served.stop();
    },
    { scope: 'worker' },
  ],
  app: async ({ page, context, served }, use, info) => {
    const app = new App(page, served.url, info);
    const { faults } = app;
    context.on('request', (request) => {
      const { origin, protocol } = new URL(request.url());
      const isNavigation = request.isNavigationRequest() && origin.startsWith('http://127.0.0.1:');
      const isOwn =
        protocol === 'data:' || context.pages().some((open) => open.url().startsWith(`${origin}/`));
      if (!isNavigation && !isOwn && `${origin}/` !== served.url)
        faults.push(`request to ${request.url()}`);
    });
    context.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    context.on('weberror', (fault) => faults.push(`uncaught: ${fault.error().stack ?? ''}`));
    await use(app);
    expect(faults).toEqual([]);
  },
});

export function needsSharedData(): void {
  test.skip(!hasSharedData, WITHOUT_SHARED_DATA);
}
