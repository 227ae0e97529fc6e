import { jsonLinesText } from '../lib/core/format/json';
import { parquet, type Files } from './files';

/** A parcel depot as another tool might write it: its own manifest and names, and no keys or links declared. */
export async function looseFixture(seed = 3): Promise<Files> {
  return {
    'manifest.json': JSON.stringify({
      dataset_id: `depot-${seed}`,
      random_seed: seed,
      files: [
        { filename: 'parcels.parquet', num_rows: 6, version: '2' },
        { filename: 'couriers.parquet', num_rows: 3, version: '2' },
      ],
    }),
    'couriers.parquet': await parquet(
      `SELECT 100 + i AS courier_id, 'Courier ' || i AS name FROM range(1, 4) t(i)`,
    ),
    // As pandas writes it: the null has turned the ids into floats. Courier 999 does not exist.
    'parcels.parquet': await parquet(`
      SELECT 'P-' || i AS parcel_id, [101, 102, NULL, 103, 101, 999][i]::DOUBLE AS courier_id,
        'waiting' AS status, ${seed} AS revision FROM range(1, 7) t(i)`),
    'rules/delivery.md': '# Delivery\n\nHand over only against a signature.\n',
    'cases.jsonl': jsonLinesText([
      {
        id: 1,
        prompt: 'Deliver P-1.',
        snapshot: 'morning',
        policy: 'rules/delivery.md',
        interruptions: [
          { at_step: 1, by: 'depot', table: 'parcels', id: 'P-1', set: { courier_id: 102 } },
        ],
        goal_state: { parcels: { 'P-1': { status: 'delivered' } } },
      },
    ]),
    'trace.jsonl': jsonLinesText(
      [
        {
          who: 'depot',
          op: 'reassign',
          status: 'OK',
          old_version: seed,
          new_version: seed + 1,
          diff: { courier_id: { from: 101, to: 102 } },
        },
        {
          who: 'bot',
          op: 'deliver',
          status: 'STALE',
          old_version: seed + 1,
          new_version: seed + 1,
          diff: {},
        },
        {
          who: 'bot',
          op: 'deliver',
          status: 'WAVED_THROUGH',
          old_version: seed + 1,
          new_version: seed + 2,
          diff: { status: { from: 'waiting', to: 'delivered' } },
        },
      ].map((event) => ({ rolloutId: 'R1', task: 1, parcel_id: 'P-1', ...event })),
    ),
  };
}
