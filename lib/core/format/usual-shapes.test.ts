import { expect, test } from 'vitest';
import { episodeSchema, eventSchema } from './episode';
import { eventChangeSchema, targetRowSchema } from './change';
import type { Json, JsonObject } from './json';
import { asUsualEpisode, asUsualEvent } from './usual-shapes';

const ODD_VALUES: (Json | undefined)[] = [
  ...[undefined, null, '', 'call', 'insert', true, 0, 1.5, NaN, 2 ** 60, 2n ** 60n],
  ...[[], [1], [null], [{}], {}, { outcome: 1 }, { outcome: 'x', reason_code: 1 }],
  ...[{ tokens: 'many' }, { cost_usd: Infinity }, { table: 't', key: 1 }],
];
const CHANGE = { table: 't', key: 1, op: 'update', set: {} };
const EVENT = { episode_id: 'E', seq: 1, type: 'call', actor: 'agent', changes: [CHANGE] };
const ROW = { table: 't', row: {} };
const EPISODE = { episode_id: 'E', end_rows: [ROW] };

/** The value with each member that the schema knows set, in turn, to each odd value. */
function variants(value: JsonObject, shape: object): JsonObject[] {
  return [...Object.keys(shape), 'unknown', '__proto__'].flatMap((name) =>
    ODD_VALUES.map((odd) =>
      Object.fromEntries([
        ...Object.entries(value).filter(([other]) => other !== name),
        ...(odd === undefined ? [] : [[name, odd] as const]),
      ]),
    ),
  );
}

test.each([
  {
    kind: 'event',
    quick: asUsualEvent,
    schema: eventSchema,
    lines: [
      ...variants(EVENT, eventSchema.shape),
      ...variants(CHANGE, eventChangeSchema.shape).map((one) => ({ ...EVENT, changes: [one] })),
    ],
  },
  {
    kind: 'episode',
    quick: asUsualEpisode,
    schema: episodeSchema,
    lines: [
      ...variants(EPISODE, episodeSchema.shape),
      ...variants(ROW, targetRowSchema.shape).map((one) => ({ ...EPISODE, end_rows: [one] })),
    ],
  },
])('an $kind that skips its schema is what the schema would give', ({ quick, schema, lines }) => {
  const accepted = lines.filter((line) => quick(line) !== undefined);
  expect(accepted.length).toBeGreaterThan(50);
  for (const line of accepted) expect(quick(line)).toEqual(schema.safeParse(line).data);
});
