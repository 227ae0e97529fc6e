import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { generateFiles } from '../../../../test/generate-fixture';
import { threadHirer } from '../../../node/threads/crew';
import type { Spec } from '../../format/spec';
import type { Hire } from '../../threads';
import { STARTER_TEXT } from '../built-in/texts';
import { Plan } from '../plan/plan';
import { readDomain } from '../read-domain';
import type { Customer } from './encode-customers';

function specOf(text: string, size: number): Spec {
  return { domain: readDomain(text).value ?? '', size, tasks: 2, episodes: 0 };
}

test('the files are the same where the thread falls behind, and is helped', async () => {
  const spec = specOf(STARTER_TEXT, 80_000);
  const made = { here: 0, there: 0 };
  const slowThread: Hire = (job, host) => {
    const started = job.start(host);
    return {
      width: 1,
      async run(input) {
        for (const customer of input as Customer[])
          made['values' in customer ? 'here' : 'there'] += 1;
        const encode = await started;
        await setImmediate();
        return encode(structuredClone(input));
      },
      end: () => Promise.resolve(),
    };
  };
  const helped = await generateFiles(spec, undefined, slowThread);
  expect(Math.min(made.here, made.there)).toBeGreaterThan(1_000);
  expect(helped.releaseId).toBe((await generateFiles(spec)).releaseId);
});

test('a mistake that only the thread meets keeps its place in the domain', async () => {
  const rare = `      rare: { value: "1 / (customer_id.endsWith('777') ? 0 : 1)" }\n      standing:`;
  const spec = specOf(STARTER_TEXT.replace('      standing:', rare), 10_000);
  await expect(generateFiles(spec, undefined, threadHirer('1'))).rejects.toMatchObject({
    problems: [{ path: expect.arrayContaining(['customers', 'rare']) as string[] }],
  });
});

test('the pass that adds up totals pauses, so that it can be stopped', async () => {
  const shops = `tables:
  shops:
    rows: 2
    columns:
      shop_id: { id: 'SH-#' }
      members: { total: customers }
`;
  const text = STARTER_TEXT.replace('tables:\n', shops).replace(
    '      standing:',
    '      shop_id: { link: shops }\n      standing:',
  );
  const stop = (): Promise<void> => Promise.reject(new Error('Stopped.'));
  await expect(Plan.of(specOf(text, 50_000_000), { pause: stop })).rejects.toThrow('Stopped.');
});
