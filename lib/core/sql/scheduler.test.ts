import { expect, onTestFinished, test } from 'vitest';
import { NativeDatabase } from '../../node/duckdb';
import { quoteText } from './quote';
import { Scheduler } from './scheduler';

async function start(): Promise<Scheduler> {
  const database = await NativeDatabase.start();
  onTestFinished(() => database.close());
  return new Scheduler(database);
}

test('visible work overtakes summaries, and summaries overtake the background', async () => {
  const scheduler = await start();
  const order: string[] = [];
  const priorities = ['background', 'background', 'summary', 'visible'] as const;
  await Promise.all(
    priorities.map((priority) =>
      scheduler
        .lane(priority)
        .query('SELECT 1')
        .then(() => order.push(priority)),
    ),
  );
  expect(order).toEqual(['background', 'visible', 'summary', 'background']);
});

test('a cancel stops the running statement, drops the waiting one, and leaves the rest working', async () => {
  const scheduler = await start();
  const controller = new AbortController();
  const lane = scheduler.lane('visible', controller.signal);
  const outcomes = Promise.allSettled([
    lane.query('SELECT sum(i) FROM range(1e15::BIGINT) t(i)'),
    lane.query('CREATE TABLE never (a INT)'),
  ]);
  controller.abort();
  expect((await outcomes).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await scheduler.lane('visible').query('SHOW TABLES')).toEqual([]);
});

test.each(["'; DROP TABLE x; --", 'a\0b', '\\'])(
  'quoted text %j comes back as it was',
  async (text) => {
    expect(await (await start()).lane('visible').query(`SELECT ${quoteText(text)}`)).toEqual([
      [text],
    ]);
  },
);
