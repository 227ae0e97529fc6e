import { own } from '../collections';
import type { Episode } from './episode';
import { isJsonObject, memberAt, type Json, type JsonObject } from './json';
import { shown } from './shown';

/** The `termination_reason` of a run that was played here and left without a `finish`. */
export const UNFINISHED = 'unfinished';

const ERROR_FIELDS = 'error exception traceback crashed error_message errorMessage'.split(' ');
const REASON_FIELDS = (
  'termination_reason terminationReason status stop_reason stopReason finish_reason ' +
  'end_reason exit_status'
).split(' ');
const NO_ERROR = /^(|none|null|nan|false|0|ok|n\/a|no[ _-]?errors?)$/i;

/** Not the agent's doing. With these, the lists hold all of tau2-bench's premature endings. */
const CRASHED =
  /^(crash(ed)?|errored|exception|aborted|killed|cancell?ed|((infra(structure)?|unexpected|user|system|internal|api|provider|env(ironment)?)[ _-]?)?error)$/i;
/** The agent used up what it was allowed. */
const CUT_SHORT =
  /^(unfinished|timeout|timed_out|truncated|max_(steps|turns|tokens)|too_many_errors|agent_error|context_window_exceeded)$/i;

export function isEarlyEnding(word: Json | undefined): word is string {
  return typeof word === 'string' && (CRASHED.test(word) || CUT_SHORT.test(word));
}

function reasonsOf(episode: Episode): string[] {
  const line = episode as JsonObject;
  const words = REASON_FIELDS.map((name) => own(line, name));
  return [...words, memberAt(line.tau, 'termination_reason')].filter(isEarlyEnding);
}

/** What the episode's line says of a crash, if it says anything. */
export function crashOf(episode: Episode): string | undefined {
  for (const name of ERROR_FIELDS) {
    const value = own(episode as JsonObject, name) ?? null;
    if (value === null) continue;
    const isEmpty =
      isJsonObject(value) || Array.isArray(value)
        ? Object.keys(value).length === 0
        : NO_ERROR.test(String(value).trim());
    if (!isEmpty) return `${name} is ${shown(value)}`;
  }
  const word = reasonsOf(episode).find((reason) => CRASHED.test(reason));
  return word && `it ended with ${shown(word)}`;
}

/** The word, such as `max_steps`, with which the episode's line says that it was stopped. */
export function cutShortBy(episode: Episode): string | undefined {
  return reasonsOf(episode).find((reason) => CUT_SHORT.test(reason));
}
