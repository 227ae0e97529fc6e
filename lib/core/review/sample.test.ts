import { expect, test } from 'vitest';
import { Desk } from '@/test/review-fixture';
import { mostBad, percentAtMost } from './bound';
import { canDiscard, discardDraw, setReviewer } from './changes';
import { drawSample } from './draw';
import type { TaskVersions } from './task-versions';

function tasks(
  count: number,
  changed: readonly string[] = [],
  tagOf: (at: number) => string = () => 'plain',
): TaskVersions {
  return new Map(
    Array.from({ length: count }, (_, at) => {
      const id = `T${at}`;
      return [id, { version: changed.includes(id) ? 'second' : 'first', tags: [tagOf(at)] }];
    }),
  );
}

function choose(total: number, chosen: number): bigint {
  let ways = chosen > total ? 0n : 1n;
  for (let at = 0; at < chosen; at += 1) ways = (ways * BigInt(total - at)) / BigInt(at + 1);
  return ways;
}

test.each([
  [16, 1],
  [20, 19],
  [30, 30],
  [60, 12],
  [200, 50],
])('of %i tasks with %i sampled, the bound is the exact one, in whole numbers', (total, size) => {
  const atMost = (found: number, bad: number): bigint =>
    Array.from(
      { length: found + 1 },
      (_, at) => choose(bad, at) * choose(total - bad, size - at),
    ).reduce((a, b) => a + b);
  for (let found = 0; found <= size; found += 1) {
    const most = mostBad(found, size, total);
    expect(atMost(found, most) * 20n).toBeGreaterThanOrEqual(choose(total, size));
    if (most < total) expect(atMost(found, most + 1) * 20n).toBeLessThan(choose(total, size));
  }
});

test('a share is rounded up', () => {
  expect([0, 1, 101, 120, 2000].map((count) => percentAtMost(count, 2000))).toEqual([
    '0%',
    '0.1%',
    '6%',
    '6%',
    '100%',
  ]);
});

test('a seed gives one sample, with a task of every family, and every task has the same chance', () => {
  const versions = tasks(100, [], (at) => (at < 97 ? 'common' : `rare ${at}`));
  const draw = (seed: string): ReturnType<typeof drawSample> =>
    drawSample(versions, { seed, size: 10 });
  expect(drawSample(new Map([...versions].reverse()), { seed: '1', size: 10 })).toEqual(draw('1'));
  const times = new Map<string, number>();
  for (let seed = 0; seed < 1000; seed += 1) {
    const { tasks: drawn, extras } = draw(String(seed));
    expect([...drawn, ...extras].filter((id) => /T9[789]/.test(id))).toHaveLength(3);
    for (const id of drawn) times.set(id, (times.get(id) ?? 0) + 1);
  }
  expect(times.size).toBe(100);
  // Chi-squared with 99 degrees of freedom is above 149 once in a thousand.
  expect([...times.values()].reduce((sum, count) => sum + (count - 100) ** 2 / 90, 0)).toBeLessThan(
    149,
  );
});

test('a sample of every task gives a count, and no estimate', () => {
  const buyer = new Desk('Ada', tasks(5));
  const [last = '', ...rest] = buyer.draw(5);
  buyer.mark(rest, 'accepted');
  expect(buyer.assessment.result()?.statement).toMatch(/^At most 20%/);
  buyer.mark([last], 'rejected');
  expect(buyer.assessment.result()?.statement).toBe(
    'Every task was read, and 1 of 5 is rejected or queried.',
  );
});

test('only accepted tasks of the sample count as good', () => {
  const buyer = new Desk('Ada', tasks(2000));
  expect(buyer.assessment.result()).toBeUndefined();
  const [last = '', ...rest] = buyer.draw(50);
  const most = (): number | undefined => buyer.assessment.result()?.max_bad_tasks;
  expect(most()).toBe(2000);
  buyer.mark(rest, 'accepted');
  expect(most()).toBe(mostBad(1, 50, 2000));
  buyer.mark([last], 'queried');
  expect(most()).toBe(mostBad(1, 50, 2000));
  buyer.mark([last], 'accepted');
  expect(buyer.assessment.result()?.statement).toBe(
    'At most 6% of the tasks are bad, with 95% confidence.',
  );

  const others = [...buyer.versions.keys()].filter((id) => id !== last && !rest.includes(id));
  buyer.mark(others.slice(0, 20), 'accepted');
  expect(most()).toBe(mostBad(0, 50, 2000));
  buyer.mark(others.slice(0, 130), 'rejected');
  expect(most()).toBe(130);
});

test('correcting the rejected tasks takes only those off the bound', () => {
  const buyer = new Desk('Ada', tasks(2000));
  const sample = buyer.draw(50);
  const rejected = sample.slice(0, 5);
  buyer.mark(sample, 'accepted');
  buyer.mark(rejected, 'rejected');
  const first = mostBad(5, 50, 2000);
  const outside = [...buyer.versions.keys()].find((id) => !sample.includes(id)) ?? '';

  buyer.release = 'r-2';
  buyer.versions = tasks(2001, [...rejected, outside, ...sample.slice(-1)]);
  expect(buyer.assessment.statusOf(rejected[0] ?? '')).toMatchObject({
    decision: undefined,
    outdated: { value: 'rejected' },
  });
  expect(buyer.assessment.result()).toMatchObject({
    is_carried: true,
    accepted: 44,
    unreviewed: 6,
    changed_outside: 2,
    max_bad_tasks: first + 3,
  });
  buyer.mark([...sample, outside, 'T2000'], 'accepted');
  expect(buyer.assessment.result()).toMatchObject({
    accepted: 50,
    not_accepted_as_drawn: 5,
    max_bad_tasks: first - 5,
  });

  expect(() => buyer.draw(50, 'a')).toThrow('drew the sample of an earlier delivery');
  buyer.mark(buyer.draw(50, 'b'), 'accepted');
  expect(buyer.assessment.result()).toMatchObject({
    is_carried: false,
    max_bad_tasks: mostBad(0, 50, 2001),
  });
});

test('drawing again adds to the sample, and a draw that has been looked at stays', () => {
  const buyer = new Desk('Ada', tasks(200));
  buyer.draw(150, 'too many');
  for (const draw of buyer.review.draws) buyer.apply(discardDraw(buyer.stamp(), draw));
  const [bad = '', ...good] = buyer.draw(20);
  buyer.mark([bad], 'rejected');
  expect(buyer.review.draws.map((draw) => canDiscard(buyer.review, draw, buyer.author))).toEqual([
    false,
  ]);
  buyer.mark([...good, ...buyer.draw(20, 'b')], 'accepted');
  expect(buyer.assessment.result()).toMatchObject({
    sampled: 40,
    max_bad_tasks: mostBad(1, 40, 200),
  });
});

test('the builder’s acceptances and samples count for nothing, and a colleague’s once named', () => {
  const [buyer, other] = [new Desk('Ada', tasks(100)), new Desk('Bo', tasks(100))];
  const sample = buyer.draw(10);
  buyer.mark(sample.slice(0, 1), 'rejected');
  other.mark(sample, 'accepted');
  buyer.apply({ add: other.review.entries });
  expect(buyer.assessment.result()).toMatchObject({ accepted: 0, rejected: 1, reviewers: ['Ada'] });
  other.draw(90, 'mine');
  buyer.apply({ add: other.review.entries });
  expect(buyer.assessment.sample).toEqual(sample);
  other.apply(discardDraw(other.stamp(), other.review.draws[0] ?? expect.unreachable()));
  buyer.apply({ add: other.review.entries });
  buyer.apply(setReviewer(buyer.review, buyer.stamp(), [other.author]));
  expect(buyer.assessment.result()).toMatchObject({
    accepted: 9,
    rejected: 1,
    reviewers: ['Ada', 'Bo'],
  });
});

test('a builder cannot accept their own correction where no sample was drawn either', () => {
  const [buyer, builder] = [new Desk('Ada', tasks(3)), new Desk('Bo')];
  buyer.mark(['T1'], 'rejected');
  buyer.versions = builder.versions = new Map([['T1', { version: 'corrected', tags: [] }]]);
  builder.mark(['T1'], 'accepted');
  buyer.apply({ add: builder.review.entries });
  expect(buyer.assessment.statusOf('T1')).toMatchObject({
    decision: undefined,
    outdated: { value: 'rejected' },
  });
});
