import { expect, it } from 'vitest';
import { inspectionOf } from '../../../test/connection';
import { openFiles } from '../../../test/releases';
import { jsonLinesText } from '../format/json';
import { parseSpec } from './read-spec';
import { specOfRelease } from './spec-of-release';

it('asks for what a release has, and leaves out a link that does not resolve', async () => {
  const task = { instruction: 'Do it.', allowed_outcomes: ['paid'], now: '2026-03-02T09:00:00Z' };
  const tables = { orders: { key: 'order_id', links: { after: 'orders', before: 'orders' } } };
  const release = await openFiles({
    'manifest.json': JSON.stringify({ format: 'waybill/1', files: [], tables }),
    'state/orders.jsonl': jsonLinesText([
      { order_id: 'O-1', after: null, before: 'O-9', due_on: '2026-01-05', currency: 'AUD' },
      { order_id: 'O-2', after: 'O-1', before: null, due_on: '2026-01-06', currency: 'AUD' },
    ]),
    'tasks.jsonl': jsonLinesText([
      { ...task, task_id: 'T-1', tags: ['late'], events: [{ step: 1, fault: 'drop_response' }] },
      { ...task, task_id: 'T-2', instruction: 'Do the other.' },
    ]),
  });
  expect(parseSpec(await specOfRelease(inspectionOf(release)))).toEqual({
    tasks: 2,
    families: { late: 0.5 },
    outcomes: { paid: 1 },
    complications: { lost_response: 0.5 },
    dates: { from: '2026-03-02', to: '2026-03-02' },
    distinct_instructions: 2,
    currencies: ['AUD'],
    layout: { tables: 'jsonl', folders: true },
    tables: {
      orders: {
        min_rows: 2,
        columns: {
          order_id: 'string',
          after: 'string',
          before: 'string',
          due_on: 'date',
          currency: 'string',
        },
        links: { after: 'orders' },
      },
    },
  });
});
