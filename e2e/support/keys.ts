import { expect, type Locator } from '@playwright/test';
import type { App } from './app';

const MAX_TABS = 120;

/** The dashboard as someone without a mouse drives it. */
export class Keys {
  constructor(private readonly app: App) {}

  async tabTo(target: Locator, key: 'Tab' | 'Shift+Tab' = 'Tab'): Promise<void> {
    for (let presses = 0; presses < MAX_TABS; presses += 1) {
      if (await target.evaluate((node) => node === document.activeElement)) return;
      await this.app.page.keyboard.press(key);
    }
    throw new Error(`${key} does not reach ${String(target)}.`);
  }

  /** Tabs to a control, or to the button of this name, and presses Enter. */
  async press(target: Locator | string | RegExp, key?: 'Shift+Tab'): Promise<void> {
    const { page } = this.app;
    const isName = typeof target === 'string' || target instanceof RegExp;
    await this.tabTo(
      isName ? page.getByRole('button', { name: target, exact: true }) : target,
      key,
    );
    await page.keyboard.press('Enter');
  }

  async choose(button: string, path: string): Promise<void> {
    const chooser = this.app.page.waitForEvent('filechooser');
    await this.press(button);
    await (await chooser).setFiles(path);
  }

  async type(keys: string): Promise<void> {
    await this.app.page.keyboard.type(keys);
    await this.app.idle();
  }

  /** Fails unless the focus shows on something inside the screen. */
  async expectFocusKept(): Promise<void> {
    await expect(this.app.main.locator(':focus-visible:not(:disabled)')).toBeVisible();
  }
}
