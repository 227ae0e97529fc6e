import { describe, expect, test } from 'vitest';
import { eventOf, GET, ORDER, playShop, SHIP } from '../../../test/engine-fixture';
import { stringifyJson } from '../format/json';

const FIRST_TRY = { id: 'O-1', expected_version: 3, idempotency_key: 'k' };
const SHIPPED = { id: 'O-1', status: 'shipped', total: 30, tags: ['a', 'b'], version: 4 };

test('an applied call gives the event of the format, and a result without hidden columns', async () => {
  const report = await (await playShop()).call('ship', FIRST_TRY);
  const result = { outcome: 'applied', target: SHIPPED };
  const versions = { previous_version: 3, resulting_version: 4 };
  const change = { table: 'orders', key: 'O-1', op: 'update', set: { status: 'shipped' } };
  expect(structuredClone(report)).toEqual({
    reply: { interrupted: false, result },
    events: [
      {
        ...{ episode_id: 'E', seq: 1, step: 1, action_id: 'E/1', type: 'call', actor: 'agent' },
        ...{ tool: 'ship', args: FIRST_TRY, outcome: 'applied', reason_code: null, ...versions },
        changes: [{ ...change, ...versions }],
        result,
      },
    ],
  });
});

describe('the first row of the table that applies decides', () => {
  test.each([
    ['nothing', { id: 'O-1' }, { outcome: 'invalid' }, null],
    ['finish', { outcome: 'done' }, { outcome: 'invalid' }, null],
    ['ship', { id: 7, expected_version: 9 }, { outcome: 'invalid' }, null],
    ['ship', { id: 'O-9', expected_version: 9 }, { outcome: 'not_found' }, null],
    ['ship', { id: 'O-2', expected_version: 9 }, { outcome: 'conflict', current_version: 1 }, 1],
    ['get', { id: 'O-2', expected_version: '1' }, { outcome: 'conflict', current_version: 1 }, 1],
    ['ship', { id: 'O-2' }, { outcome: 'rejected', reason_code: 'OVER_LIMIT' }, 1],
    ['get', {}, { outcome: 'error' }, null],
  ])('%s %j', async (tool, args, result, version) => {
    const event = await eventOf(await playShop(), tool, args);
    expect(event.result).toEqual(result);
    expect(event).toMatchObject({
      previous_version: version,
      resulting_version: version,
      changes: [],
    });
  });

  test('a false guard and a failing one decide in their order', async () => {
    const [no, broken] = ['false', '1 / 0 == 1'].map((require) => ({ require, reason_code: 'NO' }));
    const episode = await playShop({
      tools: [
        { name: 'rejects', guards: [no, broken] },
        { name: 'fails', guards: [broken, no] },
        { name: 'reads', reads: { row: { table: 'orders', key: 'args.none' } }, guards: [no] },
      ],
    });
    for (const tool of ['rejects', 'fails', 'reads']) await episode.call(tool);
    expect(episode.events.map(({ outcome }) => outcome)).toEqual(['rejected', 'error', 'error']);
  });

  test('without a target, expected_version is ignored', async () => {
    const episode = await playShop({ tools: [{ name: 'ping' }] });
    expect((await eventOf(episode, 'ping', { expected_version: 9 })).result).toEqual({
      outcome: 'read',
    });
  });
});

describe('retry keys', () => {
  test('a retry in any member order gets the stored result, though the version has moved', async () => {
    const episode = await playShop();
    const first = await eventOf(episode, 'ship', FIRST_TRY);
    const retry = await eventOf(episode, 'ship', {
      idempotency_key: 'k',
      expected_version: 3,
      id: 'O-1',
    });
    expect(retry).toMatchObject({
      outcome: 'replayed',
      previous_version: 4,
      resulting_version: 4,
      changes: [],
    });
    expect(retry.result).toEqual(first.result);
  });

  test('other arguments or another tool are refused, and the first use stays', async () => {
    const episode = await playShop();
    await episode.call('ship', FIRST_TRY);
    await episode.call('ship', { ...FIRST_TRY, expected_version: 4 });
    await episode.call('get', FIRST_TRY);
    await episode.call('ship', { ...FIRST_TRY, id: 7 });
    await episode.call('ship', FIRST_TRY);
    expect(episode.events.map(({ outcome }) => outcome)).toEqual([
      ...['applied', 'key_reused', 'key_reused', 'invalid', 'replayed'],
    ]);
  });

  test.each([
    ['not_found', 'ship', { id: 'O-9' }, 'replayed'],
    ['conflict', 'ship', { id: 'O-1', expected_version: 1 }, 'replayed'],
    ['rejected', 'ship', { id: 'O-2' }, 'replayed'],
    ['read', 'get', { id: 'O-1' }, 'replayed'],
    ['invalid', 'ship', {}, 'invalid'],
    ['error', 'get', {}, 'error'],
  ])('after %s, %s %j again is %s', async (first, tool, args, second) => {
    const episode = await playShop();
    const call = { ...args, idempotency_key: 'k' };
    expect((await eventOf(episode, tool, call)).outcome).toBe(first);
    expect(await eventOf(episode, tool, call)).toMatchObject({
      outcome: second,
      reason_code: null,
      result: { outcome: first },
    });
  });

  test('each actor has its own, and only the agent takes steps', async () => {
    const episode = await playShop();
    await episode.call('ship', FIRST_TRY);
    expect(await eventOf(episode, 'ship', FIRST_TRY, 'ops')).toMatchObject({
      outcome: 'conflict',
      step: 1,
    });
  });
});

describe('effects', () => {
  const line = (key: string, rest: object): object => ({ table: 'lines', key, ...rest });

  test.each([
    [
      line('2', { set: { count: "'many'" } }),
      'set.count `\'many\'`: lines.count holds integers, not "many"',
    ],
    [line('2', { set: { count: '1 / 0' } }), 'set.count `1 / 0`: division by zero'],
    [line('2', { set: { count: '1 +' } }), 'set.count `1 +`: it does not parse'],
    [line('2', { set: { colour: '1' } }), 'set.colour `1`: lines has no column "colour"'],
    [line('2', { set: { id: '3' } }), "set.id `3`: a row's key cannot be changed"],
    [line('2', { op: 'insert' }), 'key `2`: lines/2 already exists'],
    [line('99', { op: 'delete' }), 'key `99`: lines/99 does not exist'],
    [line('[1, 2]', {}), 'key `[1, 2]`: [1,2] is not a key of lines'],
    [line('2', { for_each: '[1, 2]' }), 'key `2`: lines/2 is changed twice'],
    [line('2', { for_each: '3' }), 'for_each `3`: its value is not a list'],
    [line('2 +', { for_each: '[]' }), 'key `2 +`: it does not parse'],
    [
      { table: 'orders', key: "'O-2'", set: { version: '9' } },
      'set.version `9`: the version column',
    ],
  ])('one that fails halfway names itself, and changes nothing: %j', async (effect, message) => {
    const episode = await playShop({
      tools: [GET, { ...SHIP, effects: [...SHIP.effects, effect] }],
    });
    const before = await eventOf(episode, 'get', { id: 'O-1' });
    const { events, reply } = await episode.call('ship', FIRST_TRY);
    expect(events).toMatchObject([{ outcome: 'error', changes: [], resulting_version: 3 }]);
    expect(events[0]?.message).toContain(`ship: effects[1].${message}`);
    expect(reply).toEqual({ interrupted: false, result: { outcome: 'error' } });
    expect((await eventOf(episode, 'get', { id: 'O-1' })).result).toEqual(before.result);
  });

  test('all see the state before the call, and the target is bumped though none touches it', async () => {
    const effects = [
      line('lines[0].id', { set: { count: 'lines[1].count' } }),
      line('lines[1].id', { set: { count: 'lines[0].count' } }),
      line('7', { op: 'delete' }),
      line('5', { op: 'insert', set: { order_id: 'target.id' } }),
    ];
    const episode = await playShop({ tools: [GET, { ...GET, name: 'swap', effects }] });
    const swap = await eventOf(episode, 'swap', { id: 'O-1' });
    expect(swap.changes.map((change) => Object.values(change))).toEqual([
      ['lines', 2, 'update', { count: 10 }, 1, 2],
      ['lines', 10, 'update', { count: 2 }, 1, 2],
      ['lines', 7, 'delete', {}, 1, null],
      ['lines', 5, 'insert', { order_id: 'O-1' }, null, 1],
      ['orders', 'O-1', 'update', {}, 3, 4],
    ]);
    expect(swap.result).toMatchObject({
      target: { version: 4 },
      lines: [{ count: 2 }, { count: 10 }],
    });
    expect((await eventOf(episode, 'get', { id: 'O-1' })).result).toMatchObject({
      lines: [
        { id: 2, count: 10 },
        { id: 5, count: null },
        { id: 10, count: 2 },
      ],
    });
    expect((await episode.finish()).episode.end_rows).toContainEqual({
      table: 'lines',
      key: 7,
      row: null,
    });
  });

  test('a deleted target is null in the result, and has no resulting version', async () => {
    const episode = await playShop({ tools: [{ ...SHIP, effects: [{ ...ORDER, op: 'delete' }] }] });
    const event = await eventOf(episode, 'ship', FIRST_TRY);
    expect(event).toMatchObject({ resulting_version: null, result: { target: null } });
    expect(event.changes).toHaveLength(1);
  });
});

test('a rejection gives its guard and the values that it saw, beside the reply', async () => {
  const require = "target.secret == '' || sum(lines.map(l, l.count)) > policy.limit";
  const episode = await playShop({ tools: [{ ...GET, guards: [{ require, reason_code: 'NO' }] }] });
  const { rejection, reply, events } = await episode.call('get', { id: 'O-1' });
  expect(rejection).toMatchObject({ place: 'guards[0].require', require, reason_code: 'NO' });
  expect(rejection?.values).toEqual(
    expect.arrayContaining([
      { expression: 'target.secret', value: 'classified-1' },
      { expression: 'policy.limit', value: 100 },
      { expression: 'sum(lines.map(l, l.count))', value: 12 },
    ]),
  );
  expect(stringifyJson([reply, events])).not.toContain('classified');
});

test('nothing of a hidden table is returned, though expressions see it', async () => {
  const guards = [{ require: 'size(lines) == 2', reason_code: 'NO' }];
  const episode = await playShop({
    tools: [{ ...GET, guards }],
    tables: { lines: { key: 'id', hidden: true } },
  });
  expect(Object.keys((await eventOf(episode, 'get', { id: 'O-1' })).result ?? {})).toEqual([
    'outcome',
    'target',
  ]);
});

test('a tool that is only declared cannot be run', async () => {
  const episode = await playShop({ tools: [{ name: 'refund', declared: true, writes: true }] });
  expect((await eventOf(episode, 'refund')).message).toContain('refund: it is only declared');
});
