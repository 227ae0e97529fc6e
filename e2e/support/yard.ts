import type { Locator } from '@playwright/test';
import type { App } from './app';

/** The least release that can be edited and reviewed. */
export const YARD = {
  'episodes.jsonl': '{"episode_id": "EP-1", "task_id": "T-1"}\n',
  'policies/care.md': 'Take care.',
  'tasks.jsonl': '{"task_id": "T-1", "instruction": "Sweep."}\n',
};

/** Shows a view of the open release, as following a link to it would. */
export async function show(app: App, view: string): Promise<void> {
  await app.page.evaluate((to) => {
    location.hash = `#/${location.hash.split('/')[1] ?? ''}/${to}`;
  }, view);
  await app.idle();
}

export async function typeInPolicy(app: App, from: string, to: string): Promise<void> {
  await app.page.bringToFront();
  await show(app, 'policies/care?edit=1');
  await app.replaceInEditor(from, to);
}

export function messages(app: App): Locator {
  return app.page.getByRole('log', { name: 'Messages' });
}
