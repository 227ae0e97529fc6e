import { expect, test } from 'vitest';
import { scratchFolder, waybill, type Ran } from '../../../test/command';
import { SHIP, shopFiles, type Shop } from '../../../test/engine-fixture';
import { writeFiles } from '../../../test/files';
import { parseJson } from '../../core/format/parse-json';

const SHIP_IT = '{"tool": "ship", "args": {"id": "O-1", "note": 9007199254740993}}';

function run(input: string, shop?: Shop, task = 'T'): Ran {
  return waybill(['run', writeFiles(scratchFolder(), shopFiles(shop)), '--task', task], { input });
}

test('prints each event on a line, and the verdict apart from them', () => {
  const task = {
    events: [{ step: 1, changes: [{ table: 'lines', key: 2, op: 'delete' }] }],
    allowed_outcomes: ['held'],
  };
  const finish = '{"tool": "finish", "args": {"outcome": "shipped"}}';
  const { status, stdout, stderr } = run(`\uFEFF${SHIP_IT}\r\n\n{"tool": "x"}\n${finish}`, {
    task,
  });
  expect(status).toBe(0);
  expect(stdout.trim().split('\n').map(parseJson)).toMatchObject([
    { seq: 1, type: 'scheduled' },
    { seq: 2, outcome: 'applied', args: { note: 9007199254740993n } },
    { seq: 3, outcome: 'invalid' },
  ]);
  expect(stderr).toMatch(/^Failed\.\n {2}extra orders\/O-1 status.*\n {2}outcome/);
});

test('a line ends only at a line feed', () => {
  const note = 'a\u2028b\u2029c\u0085d';
  const { stdout } = run(`{"tool": "ship",\r"args": {"id": "O-1", "note": "${note}"}}`);
  expect(parseJson(stdout)).toMatchObject({ outcome: 'applied', args: { note } });
});

test('a contract that does not parse gives an error that names the tool and the expression', () => {
  const { stdout, stderr } = run(SHIP_IT, {
    tools: [{ ...SHIP, guards: [{ require: '1 <', reason_code: 'X' }] }],
  });
  expect(parseJson(stdout)).toMatchObject({ outcome: 'error', changes: [] });
  expect(stderr).toContain('ship: guards[0].require `1 <`: it does not parse');
});

test('a contract of the wrong shape gives an error that says so', () => {
  const { stdout } = run('{"tool": "hold"}', { tools: [SHIP, { name: 'hold', effects: 'all' }] });
  expect(parseJson(stdout)).toMatchObject({
    outcome: 'error',
    message: expect.stringMatching(
      /^tools.json, line \d+: the tool "hold" cannot be read/,
    ) as string,
  });
});

test.each<[string, Shop, string, string]>([
  [`${SHIP_IT}\n{"tool": `, {}, 'T', 'standard input, line 2: not valid JSON'],
  ['{"name": "ship"}', {}, 'T', 'line 1: expected {"tool"'],
  ['{"tool": "finish"}', {}, 'T', 'line 1: outcome is missing'],
  ['', {}, 'U', 'no task "U"'],
  ['', { tools: [{ name: 'x', declared: true }] }, 'T', 'no tool contracts'],
])('%j cannot run', (input, shop, task, message) => {
  const { status, stderr } = run(input, shop, task);
  expect(status).toBe(2);
  expect(stderr).toContain(message);
});
