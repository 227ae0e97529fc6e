import type { EpisodeEvent } from '../lib/core/format/episode';
import { jsonFileText, jsonLinesText, type JsonObject } from '../lib/core/format/json';
import { startEpisode, type LiveEpisode } from '../lib/core/play/live-episode';
import { scratchFolder } from './command';
import { writeFiles, type Files } from './files';
import { openFiles } from './releases';
import { soundFiles } from './sample/files';

export const ORDERS = [
  { id: 'O-1', status: 'open', total: 30, tags: ['a', 'b'], secret: 'classified-1', version: 3 },
  { id: 'O-2', status: 'open', total: 900, tags: [], secret: 'classified-2', version: 1 },
];
export const LINES = [10, 2, 7].map((id) => ({
  id,
  order_id: id === 7 ? 'O-2' : 'O-1',
  count: id,
}));

export const ORDER = { table: 'orders', key: 'args.id' };
export const GET = {
  name: 'get',
  target: ORDER,
  reads: { lines: { table: 'lines', where: { order_id: 'target.id' } } },
  returns: ['lines'],
};
export const SHIP = {
  name: 'ship',
  input_schema: { type: 'object', required: ['id'], properties: { id: { type: 'string' } } },
  target: ORDER,
  guards: [
    { require: "target.status == 'open'", reason_code: 'NOT_OPEN' },
    { require: 'target.total <= policy.limit', reason_code: 'OVER_LIMIT' },
  ],
  effects: [{ ...ORDER, set: { status: "'shipped'" } }],
};

export interface Shop {
  tools?: object[];
  task?: object;
  tables?: Record<string, object>;
  files?: Files;
}

/** A release with orders, their lines, one policy and the one task `T`. */
export function shopFiles({ tools = [GET, SHIP], task, tables, files }: Shop = {}): Files {
  return {
    'manifest.json': jsonFileText({
      format: 'waybill/1',
      files: [],
      tables: {
        orders: { key: 'id', version: 'version', hidden: ['secret'] },
        lines: { key: 'id' },
        ...tables,
      },
    }),
    'state/orders.jsonl': jsonLinesText(ORDERS),
    'state/lines.jsonl': jsonLinesText(LINES),
    'policies/P.md': '---\nrules:\n  limit: 100\n---\nShip small orders only.\n',
    'tools.json': jsonFileText(tools),
    'tasks.jsonl': jsonLinesText([
      {
        task_id: 'T',
        instruction: 'Ship O-1.',
        policies: ['P'],
        now: '2026-01-31T09:00:00Z',
        ...task,
      },
    ]),
    ...files,
  };
}

export async function playShop(shop?: Shop): Promise<LiveEpisode> {
  return startEpisode(await openFiles(shopFiles(shop)), 'T', { episodeId: 'E' });
}

/** Makes a call, and gives its own event. */
export async function eventOf(
  episode: LiveEpisode,
  tool: string,
  args: JsonObject = {},
  actor?: string,
): Promise<EpisodeEvent> {
  const event = (await episode.call(tool, args, actor)).events.at(-1);
  if (!event) throw new Error('The call emitted no event.');
  return event;
}

/** The sample release, in a folder that is removed when the test ends. */
export async function sampleFolder(): Promise<string> {
  return writeFiles(scratchFolder(), await soundFiles());
}
