import { expect, test } from 'vitest';
import { sqlOf } from '../../../../test/connection';
import { shopFiles } from '../../../../test/engine-fixture';
import { openFiles } from '../../../../test/releases';
import { CheckContext } from '../context';
import { fact } from '../results';
import { WRITTEN, type EndState } from './end-state';
import { layersOf, together } from './layers';
import { endStatesIn, statesNumbered, withNumberedStates } from './numbered-states';

/** Each is long, so that a few hundred fill several pages of their file. */
function stateOf(at: number): EndState {
  const note = `é${at}`.repeat(5_000);
  const rows: EndState['rows'] = [
    { table: 'orders', key: at % 3, start: { note: '' }, end: { note } },
    { table: 'totals', key: 1, start: { count: 10 }, end: { count: 10 + at } },
  ];
  return { snapshot: 'base', isSeeded: false, generated: [], rows };
}

test('states are kept once, and laid so that no two change a row, but for a running total', async () => {
  const release = await openFiles(shopFiles());
  const context = new CheckContext(release, { sql: sqlOf(release) });
  const all = Array.from({ length: 300 }, (_, at) => at);
  const numbersOf = async (some: number[]): Promise<number[]> => {
    const facts = some.map((at) => [fact(WRITTEN + JSON.stringify(stateOf(at)))]);
    return (await withNumberedStates(context, facts)).flatMap(endStatesIn);
  };
  expect(await numbersOf(all)).toEqual(all);
  expect(await numbersOf([299, 7, 7])).toEqual([299, 7, 7]);

  const layers = await layersOf(statesNumbered(context, all));
  expect(layers.map(({ numbers }) => numbers)).toEqual(
    all.slice(0, 100).map((at) => [at * 3, at * 3 + 1, at * 3 + 2]),
  );
  const ends = [];
  for (const layer of layers.slice(0, 1)) {
    for await (const laid of together(statesNumbered(context, [299, 0, 151]), layer))
      ends.push(...laid.map(({ end }) => end));
  }
  expect(ends).toEqual([
    ...[0, 151, 299].map((at) => stateOf(at).rows[0]?.end),
    { count: 10 + 151 + 299 },
  ]);
});
