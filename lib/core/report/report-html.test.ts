import { expect, it } from 'vitest';
import { checkPlanted } from '../../../test/check-fixture';
import { reportHtml } from './report-html';

const HOSTILE = '"><img src=x onerror=alert(1)><script>';

it("writes a page in which all of a release's words are text", async () => {
  const waiver = { code: 'task.unknown-ref', subject: HOSTILE, reason: HOSTILE };
  const report = await checkPlanted((p) =>
    p
      .copy('tasks.jsonl', {}, { task_id: HOSTILE, tags: [HOSTILE], policies: [HOSTILE] })
      .file('waivers.jsonl', JSON.stringify(waiver)),
  );
  const page = reportHtml({ name: HOSTILE, id: HOSTILE }, report);
  expect(page).not.toMatch(/<(img|script|link|a|iframe)\b|url\(|https?:/);
  expect(page).toContain('&#60;img src=x');
  for (const words of [
    'Not ready to ship',
    '1 waived',
    'tasks.jsonl:9',
    'Does not apply',
    'OUT_OF_STOCK',
  ]) {
    expect(page).toContain(words);
  }
});
