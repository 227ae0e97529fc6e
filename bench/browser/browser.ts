import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium, type Page } from '@playwright/test';
import { findChromium } from '../../scripts/system-tools.js';

const ACTION_TIMEOUT_MS = 180_000;

/** Lends a page of a new browser. Its profile is on disk, as a user's is: a private one keeps storage in memory. */
export async function withPage<T>(scratch: string, use: (page: Page) => Promise<T>): Promise<T> {
  const profile = await mkdtemp(join(scratch, 'profile-'));
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: findChromium(),
    args: ['--disable-quic'],
    viewport: { width: 1440, height: 900 },
  });
  try {
    context.setDefaultTimeout(ACTION_TIMEOUT_MS);
    return await use(context.pages()[0] ?? (await context.newPage()));
  } finally {
    await context.close();
    await rm(profile, { recursive: true, force: true });
  }
}

export async function browserVersion(): Promise<string> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    return browser.version();
  } finally {
    await browser.close();
  }
}
