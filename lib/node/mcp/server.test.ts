import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder, waybill, WAYBILL } from '../../../test/command';
import { ORDER, sampleFolder, SHIP, shopFiles, type Shop } from '../../../test/engine-fixture';
import { writeFiles } from '../../../test/files';
import { hasSharedData, sharedPath, WITHOUT_SHARED_DATA } from '../../../test/shared-data';
import { jsonLinesText, memberAt, type Json, type JsonObject } from '../../core/format/json';
import { parseJson } from '../../core/format/parse-json';

const HELLO = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 't', version: '1' },
  },
};

interface Connection {
  client: Client;
  pid: number;
  /** The result, or the text of a reply that has none. */
  call: (name: string, args: JsonObject) => Promise<Json>;
}

async function connect(
  release: string,
  task: string,
  record: string,
  isModern = false,
): Promise<Connection> {
  const args = [WAYBILL, 'mcp', release, '--task', task, '--record', record];
  const transport = new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' });
  const options = isModern ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {};
  const client = new Client({ name: 'test', version: '1' }, options);
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = async (name: string, args: JsonObject): Promise<Json> => {
    const { content, structuredContent } = await client.callTool({ name, arguments: args });
    const text = content[0]?.type === 'text' ? content[0].text : '';
    return structuredContent ? parseJson(text) : text;
  };
  return { client, pid: transport.pid ?? NaN, call };
}

function linesIn(folder: string, name: string): Json[] {
  return readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean).map(parseJson);
}

function gradesOf(release: string, record: string): Json | undefined {
  return memberAt(
    parseJson(waybill(['grade', release, '--recorded', record, '--json']).stdout),
    'episodes',
  );
}

function shopFolder(shop?: Shop): string {
  return writeFiles(scratchFolder(), shopFiles(shop));
}

/** Reads and writes until it is through, as a careful agent would. Gives what each write met. */
async function solve(
  { client, call }: Connection,
  [read, write, outcome]: [string, string, string],
  subject: JsonObject,
  extra: JsonObject = {},
): Promise<Json[]> {
  const met: Json[] = [];
  while (met.at(-1) !== 'applied' && met.length < 5) {
    const target = memberAt(await call(read, subject), 'target');
    const version = memberAt(target, 'package_version') ?? memberAt(target, 'version') ?? null;
    const args = {
      ...subject,
      ...extra,
      expected_version: version,
      idempotency_key: `k${met.length}`,
    };
    let result = await call(write, args);
    if (typeof result === 'string') {
      met.push('interrupted');
      result = await call(write, args);
    }
    met.push(memberAt(result, 'outcome') ?? null);
  }
  expect(await call('finish', { outcome })).toEqual({ finished: true });
  await client.close();
  return met;
}

test('the official client solves a stale read and a lost response, in either protocol era', async () => {
  const [release, record] = [await sampleFolder(), join(scratchFolder(), 'runs')];
  const stale = await connect(release, 'TASK-02', record);
  const lost = await connect(release, 'TASK-03', record, true);
  expect(
    await solve(stale, ['get_hire', 'dispatch_hire', 'dispatched'], { hire_id: 'H-1002' }),
  ).toEqual(['conflict', 'applied']);
  expect(
    await solve(
      lost,
      ['get_hire', 'extend_hire', 'extended'],
      { hire_id: 'H-1003' },
      { extra_days: 3 },
    ),
  ).toEqual(['interrupted', 'applied']);
  expect(gradesOf(release, record)).toMatchObject([
    { task_id: 'TASK-02', passed: true, recorded: true },
    { task_id: 'TASK-03', passed: true, recorded: true },
  ]);
});

describe.skipIf(!hasSharedData)(`a release by another program (${WITHOUT_SHARED_DATA})`, () => {
  test('the official client solves two tasks, and both recordings pass', async () => {
    const [release, record] = [sharedPath('examples/handover'), scratchFolder()];
    for (const [number, obstacle] of [
      [2, 'conflict'],
      [3, 'interrupted'],
    ] as const) {
      const connection = await connect(release, `TASK-000${number}`, record);
      const met = await solve(connection, ['get_handover', 'transfer_handover', 'transferred'], {
        handover_id: `HP-00${number}`,
      });
      expect(met).toEqual([obstacle, 'applied']);
    }
    expect(gradesOf(release, record)).toMatchObject([{ passed: true }, { passed: true }]);
  });
});

test('the agent gets the instruction, policies and tools, and no evaluation truth', async () => {
  const leaky = {
    name: 'leaky',
    target: ORDER,
    effects: [{ ...ORDER, set: { total: 'target.secret' } }],
  };
  const task = { tags: ['classified'], allowed_outcomes: ['classified'] };
  const record = scratchFolder();
  const { client, call } = await connect(shopFolder({ tools: [SHIP, leaky], task }), 'T', record);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['ship', 'leaky', 'get_policies', 'finish']);
  expect(tools[0]?.inputSchema).toEqual(SHIP.input_schema);
  expect(client.getInstructions()).toMatch(/Ship O-1\.[^]*Ship small orders only/);

  const { resources } = await client.listResources();
  const seen = [
    ...[tools, client.getInstructions(), await client.getPrompt({ name: 'task' })],
    await Promise.all(resources.map(({ uri }) => client.readResource({ uri }))),
    await client.callTool({ name: 'leaky', arguments: { id: 'O-1' } }),
    await client.callTool({ name: 'ship', arguments: { id: 'O-1' } }),
    await client.callTool({ name: 'finish', arguments: { outcome: 'shipped' } }),
  ];
  expect(resources).toHaveLength(2);
  expect(JSON.stringify(seen)).not.toMatch(/classified|secret|OVER_LIMIT|passed/);
  expect(memberAt(linesIn(record, 'events.jsonl')[0], 'message')).toContain('classified-1');
  expect(await call('ship', { id: 'O-2' })).toBe('The episode has finished.');
});

test('a policy too long for the instructions comes through a tool, which is no step', async () => {
  const policy = `---\nid: LONG\n---\n${'Be careful. '.repeat(300)}The end.`;
  const any = { name: 'any', input_schema: { properties: { value: true, never: false } } };
  const shop = { files: { 'policies/long.md': policy }, task: { policies: ['LONG'] } };
  const record = scratchFolder();
  const { client, call } = await connect(shopFolder({ ...shop, tools: [SHIP, any] }), 'T', record);
  expect(client.getInstructions()).toMatch(/^[^]{0,200}`get_policies`[^]{0,200}$/);
  expect(await call('get_policies', {})).toContain(policy);
  await call('ship', { id: 'O-1' });
  expect(linesIn(record, 'events.jsonl')).toMatchObject([{ seq: 1, step: 1, tool: 'ship' }]);
  const { tools } = await client.listTools();
  expect(tools[1]?.inputSchema.properties).toEqual({ value: {}, never: { not: {} } });
});

test('a call is recorded whatever its arguments are', () => {
  const record = scratchFolder();
  const given = [null, [1], 'text', { text: 'a\u2028b' }];
  const calls = given.map((args, index) => {
    const params = { name: 'say', arguments: args };
    return { jsonrpc: '2.0', id: index + 2, method: 'tools/call', params };
  });
  waybill(['mcp', shopFolder({ tools: [{ name: 'say' }] }), '--task', 'T', '--record', record], {
    input: [HELLO, ...calls].map((message) => JSON.stringify(message)).join('\n'),
  });
  expect(linesIn(record, 'events.jsonl')).toMatchObject([
    { args: {}, outcome: 'read' },
    { args: [1], outcome: 'invalid' },
    { args: 'text', outcome: 'invalid' },
    { args: given[3], outcome: 'read' },
  ]);
});

test('bad calls are on disk as invalid by the time of their reply, and an abandoned episode is kept', async () => {
  const record = scratchFolder();
  const { client, call } = await connect(shopFolder(), 'T', record);
  const reply = await client.callTool({ name: 'ship', arguments: { id: 7 } });
  expect(reply.isError).toBe(true);
  expect(JSON.stringify(reply.content)).toContain('args.id');
  expect(linesIn(record, 'events.jsonl')).toMatchObject([{ outcome: 'invalid', args: { id: 7 } }]);
  expect(await call('nothing', {})).toEqual({ outcome: 'invalid' });
  expect(await call('finish', {})).toBe('finish: outcome is missing.');
  expect(linesIn(record, 'events.jsonl')).toHaveLength(2);

  await client.close();
  const [episode] = linesIn(record, 'episodes.jsonl');
  expect(episode).toMatchObject({ task_id: 'T', agent: 'mcp' });
  expect(episode).not.toHaveProperty('outcome');
});

test.each([
  ['SIGTERM', 1],
  ['SIGKILL', 0],
] as const)('an episode survives %s', async (signal, lines) => {
  const changes = [{ table: 'orders', key: 'O-1', set: { status: 'shipped' } }];
  const [release, record] = [
    shopFolder({ task: { expected_state: { changes } } }),
    scratchFolder(),
  ];
  const { client, call, pid } = await connect(release, 'T', record);
  await call('ship', { id: 'O-1' });
  const closed = new Promise<void>((resolve) => (client.onclose = resolve));
  process.kill(pid, signal);
  await closed;
  expect(linesIn(record, 'episodes.jsonl')).toHaveLength(lines);
  expect(gradesOf(release, record)).toMatchObject([{ task_id: 'T', passed: true }]);
});

test('a call that cannot be recorded is not made', async () => {
  const record = scratchFolder();
  const { call } = await connect(shopFolder(), 'T', record);
  const events = join(record, 'events.jsonl');
  rmSync(events);
  mkdirSync(events);
  expect(await call('ship', { id: 'O-1' })).toContain('Cannot record');
  rmSync(events, { recursive: true });
  expect(await call('ship', { id: 'O-1' })).toMatchObject({ outcome: 'applied' });
  expect(linesIn(record, 'events.jsonl')).toMatchObject([{ seq: 1, step: 1 }]);
});

test('64-bit integers cross the wire exactly, and a bad line gets an answer', () => {
  const release = shopFolder({
    tools: [{ name: 'get', target: { table: 'lines', key: 'args.id' } }],
    files: { 'state/lines.jsonl': '{"id": 9007199254740992}\n{"id": 9007199254740993}' },
  });
  const requests = jsonLinesText([
    HELLO,
    {
      jsonrpc: '2.0',
      id: 2,
      method: 'tools/call',
      params: { name: 'get', arguments: { id: 9007199254740993n } },
    },
  ]);
  const { status, stdout } = waybill(['mcp', release, '--task', 'T'], {
    input: `${requests}{oops\n`,
  });
  const replies = stdout.trim().split('\n').map(parseJson);
  expect(status).toBe(0);
  expect(replies.map((reply) => memberAt(reply, 'error.code'))).toContain(-32700);
  expect(memberAt(replies.at(-1), 'result.structuredContent.target.id')).toBe(9007199254740993n);
});
