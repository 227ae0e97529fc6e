import { pipeline } from 'node:stream/promises';
import { isJsonObject, memberAt, type Json, type JsonObject } from '../../core/format/json';
import { isKeyPart } from '../../core/format/values';
import type { AgentReply } from '../../core/play/session';
import { Refusal } from '../server/refusal';
import type { EpisodePool } from './episode-pool';
import {
  headerOf,
  MAX_CALL_BYTES,
  MAX_ROW_BYTES,
  readJson,
  sendJson,
  sendJsonText,
  type Exchange,
} from './exchange';
import { aggregateMetrics } from './gym-metrics';
import { holdsPrompt, rowLines, toolsByAlias } from './gym-rows';
import type { ServedEpisode } from './served-episode';

const COOKIE = 'waybill_session';
const COOKIE_VALUE = new RegExp(`(?:^|;) *${COOKIE}="?([\\w.:~-]+)`);
/** With observability on, NeMo Gym puts this before every path. */
const ROLLOUT_PREFIX = /^\/ng-rollout\/[\w.-]+(?=\/)/;
/** Keeps a rollout out of the loss. NeMo Gym's own servers put the flag in either place. */
const MASKED = { mask_sample: true, instance_config: { mask_sample: true } };
const NO_SESSION =
  'There is no session. POST /seed_session first, and send back the cookie that it sets.';

/** The name of the episode in the request's cookie. */
export function sessionOf({ request }: Exchange): string | undefined {
  return COOKIE_VALUE.exec(request.headers.cookie ?? '')?.[1];
}

/** NeMo Gym's agent keeps only the cookies of the last response, so even a refusal must set it. */
export function keepSession({ response }: Exchange, name: string): void {
  response.setHeader('Set-Cookie', `${COOKIE}=${name}; Path=/; HttpOnly; SameSite=Strict`);
}

/**
 * A NeMo Gym resources server. Its agent posts to whatever name the model calls, and shows the
 * model the answer. So within a session, no path may give a model what is the trainer's.
 */
export async function serveGym(
  pool: EpisodePool,
  exchange: Exchange,
  wholePath: string,
  session: string | undefined,
): Promise<void> {
  const { request } = exchange;
  const name = wholePath.replace(ROLLOUT_PREFIX, '').slice(1);
  if (request.method === 'GET' || request.method === 'HEAD') return read(pool, exchange, name);
  if (request.method !== 'POST') throw new Refusal(405, 'Use GET or POST.', { Allow: 'GET, POST' });

  if (name === 'seed_session') return seed(pool, exchange, pool.find(session));
  if (name === 'verify') return verify(pool, exchange, session);
  if (name === 'aggregate_metrics' && !pool.find(session)?.isOpen) return aggregate(exchange);
  if (session === undefined) throw new Refusal(400, NO_SESSION);
  const episode = pool.named(session);
  const tool = toolsByAlias(pool.context.runner.release).get(name) ?? name;
  const args = await readJson(request, MAX_CALL_BYTES);
  sendReply(exchange, await episode.call(tool, args ?? {}));
}

async function read(pool: EpisodePool, { response }: Exchange, name: string): Promise<void> {
  const { tasks } = pool.offer;
  if (name === '') sendJson(response, { status: 'ok', tasks: tasks.length, open: pool.openCount });
  // A verdict rests on the episode's state, which a transcript alone does not bring back.
  else if (name === 'reverify_mode') sendJson(response, 'unsupported');
  else if (name === 'tasks.jsonl') {
    response.writeHead(200, { 'Content-Type': 'application/x-ndjson; charset=utf-8' });
    await pipeline(rowLines(pool.context.runner.release, tasks), response);
  } else throw new Refusal(404, 'Not found. Tools are called with POST.');
}

async function aggregate(exchange: Exchange): Promise<void> {
  const { verify_responses: verified } = await readRow(exchange);
  if (!Array.isArray(verified)) throw new Refusal(422, 'verify_responses must be a list.');
  sendJson(exchange.response, aggregateMetrics(verified.filter(isJsonObject)));
}

async function readRow({ request }: Exchange): Promise<JsonObject> {
  const row = await readJson(request, MAX_ROW_BYTES);
  if (isJsonObject(row)) return row;
  throw new Refusal(422, 'The request must be a JSON object.');
}

/** A model never sees this member, so only one that imitates a trainer sends it. */
function isWholeRow(row: JsonObject): boolean {
  return isJsonObject(row.responses_create_params);
}

function nameIn({ episode }: JsonObject): string | undefined {
  if (episode === undefined || episode === null) return undefined;
  if (isKeyPart(episode)) return String(episode);
  throw new Refusal(422, "episode must be an episode's name.");
}

async function seed(
  pool: EpisodePool,
  exchange: Exchange,
  earlier: ServedEpisode | undefined,
): Promise<void> {
  const row = await readRow(exchange);
  const name = nameIn(row);
  // A model could otherwise wipe out its mistakes, or swap its task for an easier one.
  const isTrainers = (): boolean =>
    isWholeRow(row) && holdsPrompt(pool.context.runner.release, pool.task(row.task_id), row);
  const isOver = earlier?.isVerified && (!earlier.hasRow || isTrainers());
  if (earlier && !isOver && name !== earlier.name) {
    throw new Refusal(
      409,
      'This session already has an episode. To start another, send no cookie, or verify this one and send a row of /tasks.jsonl.',
    );
  }
  const episode = await pool.start(pool.task(row.task_id), name);
  if (!episode.isOpen)
    throw new Refusal(409, 'The episode of that name has ended. Choose another name.');
  episode.hasRow ||= isWholeRow(row);
  episode.hasPrompt ||= isTrainers();
  keepSession(exchange, episode.name);
  const url_path = `/mcp?episode=${episode.name}`;
  sendJson(exchange.response, {
    episode: episode.name,
    mcp: { server_name: 'waybill', url_path, transport: 'http', headers: {} },
  });
}

async function verify(
  pool: EpisodePool,
  exchange: Exchange,
  session: string | undefined,
): Promise<void> {
  const row = await readRow(exchange);
  const own = pool.find(session);
  const isTrainers = own?.hasPrompt
    ? holdsPrompt(pool.context.runner.release, own.task, row) && row.task_id !== undefined
    : isWholeRow(row) || Array.isArray(memberAt(row, 'response.output'));
  if (own?.hasRow && !isTrainers) {
    throw new Refusal(
      422,
      'verify is no tool. A trainer sends it the row that it seeded the session with.',
    );
  }
  const name = nameIn(row) ?? headerOf(exchange.request, 'mcp-session-id') ?? session;
  if (name === undefined) throw new Refusal(400, `${NO_SESSION} Or name an episode.`);
  const episode = pool.named(name);
  if ((row.task_id ?? null) !== null && pool.task(row.task_id) !== episode.task)
    throw new Refusal(409, 'The episode is of another task than this row.');
  const verdict = await episode.verify(saidIn(memberAt(row, 'response.output')));
  sendJson(exchange.response, { ...row, ...verdict, ...(verdict.passed === null && MASKED) });
}

/** The assistant's messages among the Responses API's items. */
function saidIn(output: Json | undefined): string[] {
  return (Array.isArray(output) ? output : []).flatMap((item) => {
    if (memberAt(item, 'role') !== 'assistant') return [];
    const content = memberAt(item, 'content');
    const parts = Array.isArray(content)
      ? content.map((part) => memberAt(part, 'text'))
      : [content];
    const text = parts.filter((part) => typeof part === 'string').join('');
    return text.trim() === '' ? [] : [text];
  });
}

/** A refused call is an answer like any other, as in NeMo Gym's own servers. */
function sendReply({ response }: Exchange, { texts, result, isError }: AgentReply): void {
  const [text = '', hint] = texts;
  if (!result) sendJson(response, isError ? { error: text } : { output: text });
  else if (hint === undefined) sendJsonText(response, text);
  else sendJson(response, { ...result, error: hint });
}
