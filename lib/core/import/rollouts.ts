import { InputError } from '../errors';
import { fnv } from '../fnv';
import type { Episode } from '../format/episode';
import { isJsonObject, stringifyJson, type Json } from '../format/json';
import { recordedVerdict } from '../format/reward';
import { shown } from '../format/shown';
import { UniqueNames } from './names';

/** Two lanes of FNV-1a, as 16 hex digits. */
function digestOf(value: Json | undefined): string {
  const text = stringifyJson(value ?? null, { sortKeys: true });
  const lane = (prime?: number): string => (fnv(text, prime) >>> 0).toString(16).padStart(8, '0');
  return lane() + lane(0x5bd1e995);
}

/** Files number their tasks from 0, so one number may stand for different tasks in two of them. */
export class TaskIds {
  private readonly names = new UniqueNames('-');
  private readonly byContent = new Map<string, string>();
  private readonly wanted = new Set<string>();

  /** For a task that has nothing but its content to go by. */
  unnamed(prefix: string, content: Json | undefined): string {
    return this.of(`${prefix}-${digestOf(content).slice(0, 6)}`, content);
  }

  /** The same for the same `content`. Where another task has `id`, it is `otherwise`. */
  of(id: string, content: Json | undefined, otherwise = id): string {
    const key = `${digestOf(content)} ${id}`;
    const given = this.byContent.get(key) ?? this.names.claim(this.wanted.has(id) ? otherwise : id);
    this.byContent.set(key, given);
    this.wanted.add(id);
    return given;
  }
}

/** Numbers an agent's attempts at a task, for files that do not. */
export class Trials {
  private readonly counts = new Map<string, number>();

  next(agent: string | undefined, taskId: string): number {
    const key = JSON.stringify([agent, taskId]);
    const trial = this.counts.get(key) ?? 0;
    this.counts.set(key, trial + 1);
    return trial;
  }
}

/** Python writes a reward that could not be computed as `NaN`. */
export function rewardOf(value: Json | undefined): number | undefined {
  if (value === undefined || value === null) return undefined;
  const isWritten = typeof value === 'string' && /^[-+]?\d*\.?\d+(e[-+]?\d+)?$/i.test(value);
  if (typeof value === 'object' || (typeof value === 'string' && !isWritten)) {
    throw new InputError(`its reward is ${shown(value)}, and must be a number`);
  }
  return Number.isFinite(Number(value)) ? Number(value) : undefined;
}

/** The members that are numbers or flags. */
export function scoresOf(value: Json | undefined): Record<string, number> | undefined {
  const scores = Object.entries(isJsonObject(value) ? value : {}).flatMap(([name, score]) =>
    typeof score === 'boolean' || Number.isFinite(score) ? [[name, Number(score)] as const] : [],
  );
  return scores.length > 0 ? Object.fromEntries(scores) : undefined;
}

interface Ending {
  crash?: string | undefined;
  limit?: string | undefined;
  threshold?: number | undefined;
}

/** A run that hit a limit fails. What its scorer made of it stays on record, in `passed`. */
export function withVerdict(
  episode: Partial<Episode>,
  { crash, limit, threshold }: Ending,
): Partial<Episode> {
  if (crash !== undefined) {
    return { ...episode, passed: undefined, error: { kind: 'crash', message: crash } };
  }
  const passed = recordedVerdict({ episode_id: '', ...episode }, threshold) ?? undefined;
  return limit === undefined
    ? { ...episode, passed }
    : { ...episode, passed: passed ?? false, error: { kind: 'limit', message: limit } };
}
