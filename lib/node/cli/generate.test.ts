import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, waybill } from '../../../test/command';
import { STARTER_TEXT } from '../../core/generate/built-in/texts';

test('a domain name, a seed and a scale give a release that passes its checks', () => {
  const cwd = scratchFolder();
  const flags = ['--seed', '7', '--scale', '0.5', '--json'];
  const ran = waybill(['generate', 'handover', '--out', 'pilot', ...flags], { cwd });
  const manifest = JSON.parse(readFileSync(join(cwd, 'pilot', 'manifest.json'), 'utf8')) as {
    release_id: string;
  };
  expect(JSON.parse(ran.stdout)).toMatchObject({ release_id: manifest.release_id, tasks: 12 });
  expect(manifest).toMatchObject({ seed: '7' });

  // A release carries the spec that makes it again, whichever thread makes its tables.
  const env = { ...process.env, WAYBILL_THREADS: '1' };
  const again = waybill(['generate', join('pilot', 'spec.json'), '--out', 'again.zip'], {
    cwd,
    env,
  });
  expect(again.stdout).toContain(manifest.release_id);
  expect(waybill(['check', 'again.zip'], { cwd }).status).toBe(0);
});

test("a spec's domain file is found beside it, and its mistakes are told by line", () => {
  const cwd = scratchFolder();
  const [spec, domain] = [join('order', 'spec.json'), join('order', 'refunds.yaml')];
  mkdirSync(join(cwd, 'order'));
  writeFileSync(join(cwd, spec), JSON.stringify({ domain: 'refunds.yaml', tasks: 4, size: 1 }));
  writeFileSync(join(cwd, domain), `\uFEFF${STARTER_TEXT.replaceAll('\n', '\r\n')}`);
  expect(waybill(['generate', spec, '--out', 'pilot'], { cwd }).status).toBe(0);
  const checked = waybill(['check', 'pilot', '--spec', spec], { cwd });
  expect(checked.stdout).toContain('the 2 tables of refunds');

  writeFileSync(join(cwd, domain), STARTER_TEXT.replace('title: Refunds', 'titel: Refunds'));
  expect(waybill(['generate', domain, '--out', 'other'], { cwd }).stderr).toContain(
    `${domain}: line 2: titel`,
  );
});

test('a misspelt field gets a warning', () => {
  const cwd = scratchFolder();
  const spec = { domain: 'handover', tasks: 1, sise: 5, size: 1, tables: { teams: { rows: 2 } } };
  writeFileSync(join(cwd, 'spec.json'), JSON.stringify(spec));
  const { status, stderr } = waybill(['generate', 'spec.json', '--out', 'pilot'], { cwd });
  expect(stderr.match(/(?<=no field ")[^"]+/g)).toEqual(['sise', 'tables.teams.rows']);
  expect(status).toBe(0);
});

test.each([
  ['spec.json', /spec\.json cannot be generated\.\n {2}outcomes\.booked, outcomes\.returned: /],
  ['claims', /neither a domain nor a file/],
])('%s is refused, and nothing is written', (source, message) => {
  const cwd = scratchFolder();
  const spec = { domain: 'booking', outcomes: { booked: 0.8, returned: 0.8 } };
  writeFileSync(join(cwd, 'spec.json'), JSON.stringify(spec));
  const { status, stderr } = waybill(['generate', source, '--out', 'pilot'], { cwd });
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
  expect(existsSync(join(cwd, 'pilot'))).toBe(false);
});
