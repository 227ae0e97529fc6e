import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

const COLOUR_RULES = ['color-contrast', 'link-in-text-block'];

/** Fails the test, without ending it, if axe finds anything serious on the page in either theme. */
export async function expectAccessible(page: Page, screen: string): Promise<void> {
  const found: string[] = [];
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    // Loading axe costs about as much as a scan, so a page that has it is sent an empty script.
    const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined;
    // There are no frames, so axe needs no second page to join its results in.
    const axe = new AxeBuilder({ page, axeSource })
      .setLegacyMode()
      .options({ resultTypes: ['violations'] });
    // The themes differ in colour alone.
    const { violations } = await (
      colorScheme === 'dark' ? axe.withRules(COLOUR_RULES) : axe
    ).analyze();
    for (const { id, impact, nodes } of violations) {
      if (impact === 'serious' || impact === 'critical')
        found.push(
          `${id}, in ${colorScheme}, at ${nodes
            .slice(0, 4)
            .map(({ html }) => html.slice(0, 160))
            .join(' and ')}`,
        );
    }
  }
  expect.soft(found, screen).toEqual([]);
}
