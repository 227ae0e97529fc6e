import { describe, expect, test } from 'vitest';
import { fromPandas } from '../../../test/inputs/from-pandas';
import { HOSTS, rowsOf } from '../../../test/inputs/hosts';
import { collectBytes } from '../bytes';
import { memoryFile } from '../files/source';
import { parquetPart } from '../hidden/visible-parquet';

const HOUR = '01:00:00';
const WAITS = [
  { count: 3600, s: HOUR, ms: HOUR, us: HOUR, ns: HOUR, legs: [{ stop: 7, took: '00:01:30' }] },
  { count: null, s: null, ms: '-00:00:01.5', us: '00:00:00.000001', ns: '49:00:00', legs: null },
];

describe.each(HOSTS)('in the $name, Arrow’s durations', ({ open }) => {
  test('are intervals in every unit, nested too', async () => {
    const release = await open({ 't.parquet': fromPandas('waits') });
    expect(await rowsOf(release)).toMatchObject(WAITS);
    const { columns } = await release.tables.get('t');
    expect(columns.filter(({ type }) => type === 'INTERVAL')).toHaveLength(4);
    expect(columns.flatMap(({ warning }) => warning ?? [])).toEqual([]);
  });

  test('stay so in a copy without a hidden column', async () => {
    const part = await parquetPart(memoryFile('t.parquet', fromPandas('waits')));
    const copy = await collectBytes(part.without(new Set(['secret'])).chunks());
    expect(await rowsOf(await open({ 't.parquet': copy }))).toEqual(WAITS);
  });

  test('are doubted where an interval cannot hold their nanoseconds', async () => {
    const { tables } = await open({ 't.parquet': fromPandas('fine') });
    expect((await tables.get('t')).columns.at(-1)?.warning).toContain('only microseconds');
  });
});
