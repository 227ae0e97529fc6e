import { isSuccess } from '../../environment/outcome';
import { AGENT, isOutcome, type EpisodeEvent } from '../../format/episode';
import { namesRecord, recordReference } from '../../format/handoff-manifest';
import { stringifyJson, type JsonObject } from '../../format/json';
import { keyTexts } from '../../format/values';

/** What a note is held against. */
export interface Evidence {
  /** The episode so far. */
  events: readonly EpisodeEvent[];
  /** Every text that reached the agent, or that it sent in a call. */
  seen: string;
  isMemoryKey: (key: string) => boolean;
  tools: readonly string[];
  tables: readonly string[];
}

export type FalseClaim = {
  field: string;
  entry: string;
  reason: string;
};

const NOTHING = /^\W*(none|nothing|n\/a|no\b.*)?\W*$/i;
const DENIAL = /\b(not|never|no|yet|pending|todo|next|will)\b|n't/i;
const HEDGE = /\b(if|whether|unknown|unclear|may|should)\b/i;
/** Before a tool's name, they speak of a call that may be still to come. */
const CONDITION = /\b(must|once|after|before|until)\b/i;
const MADE = /\b(called|ran|used|invoked)[\s`*]+$/i;
const SUCCESS = /^(ok|done|success(ful(ly)?)?|succeeded)$/;
/** Such as `HP-001` or `W2378156`. The first group is what ids of one kind share. */
const ID = /(?<![\w-])([A-Za-z][A-Za-z_-]*[-_]|[A-Z]+(?=\d{3}))\d[\w-]*/g;

function mentions(text: string, word: string): boolean {
  const literal = word.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`(?<![\\w-])${literal}(?![\\w-])`, 'i').test(text);
}

const idsIn = (text: string): string[] => text.match(ID) ?? [];

/** An escape such as `\n` would join the word after it. */
const unescaped = (text: string): string => text.replace(/\\[nrt]/g, ' ');

const textOf = ({ args = null, result = null, dropped }: EpisodeEvent): string =>
  unescaped(stringifyJson([args, dropped ? null : result]));

/**
 * The entries of a note that cannot be true. Free text is let through where that cannot be told.
 * So is any claim about a call whose response was lost: a verdict would tell the agent how it ended.
 */
export function falseClaims(manifest: JsonObject, evidence: Evidence): FalseClaim[] {
  const calls = evidence.events.filter(({ type, actor }) => type === 'call' && actor === AGENT);
  const seen = unescaped(evidence.seen);
  const kinds = new Set([...seen.matchAll(ID)].map(([, kind]) => kind));
  const keyIn = (entry: string): string[] => {
    const table = evidence.tables.find((name) => entry.startsWith(`${name}/`));
    return table === undefined ? [] : (/^[^\s/:,;(]+/.exec(entry.slice(table.length + 1)) ?? []);
  };
  /** Only words that are shaped like ids which the agent knows, so that `v-2` is none. */
  const named = (entry: string): string[] => [
    ...keyIn(entry).map((key) => key.replace(/\..*/, '')),
    ...[...entry.matchAll(ID)].flatMap(([id, kind]) => (kinds.has(kind) ? id : [])),
  ];
  const unseen = (entry: string): string | undefined => {
    const id = named(entry).find((one) => !mentions(seen, one));
    return id === undefined || DENIAL.test(entry) ? undefined : `you never saw ${id}`;
  };
  const unmade = (clauses: readonly string[]): string | undefined =>
    clauses.flatMap((one) => whyNotMade(one, calls, evidence.tools, named(one)) ?? [])[0];

  const judges: Record<string, (entry: string) => string | undefined> = {
    changed_artifacts: (entry) =>
      calls.some(({ dropped }) => dropped)
        ? unseen(entry)
        : whyUnchanged(entry, calls, keyIn(entry).length > 0),
    commands_and_results: (entry) => unmade(clausesOf(entry, evidence.tools, true)),
    source_of_truth: unseen,
    verified: (entry) =>
      unseen(entry) ??
      unmade(clausesOf(entry, evidence.tools, false)) ??
      keyIn(entry)
        .filter((key) => !calls.some((call) => mentions(textOf(call), key.replace(/\..*/, ''))))
        .map((key) => `no call has shown ${key}`)[0],
    memory_keys: (key) => (evidence.isMemoryKey(key) ? undefined : 'no result has that key'),
  };
  return Object.entries(judges).flatMap(([field, judge]) =>
    [manifest[field] ?? []].flat().flatMap((entry) => {
      if (typeof entry !== 'string') return [];
      const reason = NOTHING.test(entry) ? undefined : judge(entry);
      return reason === undefined ? [] : [{ field, entry, reason }];
    }),
  );
}

function whyUnchanged(
  entry: string,
  calls: readonly EpisodeEvent[],
  isReference: boolean,
): string | undefined {
  const changes = calls.flatMap((call) => call.changes);
  const isChanged = changes.some((change) =>
    isReference
      ? namesRecord(entry, recordReference(change))
      : keyTexts(change.key).some((part) => mentions(entry, part)),
  );
  if (isChanged) return undefined;
  // An agent knows no tables, and may name a change by anything that its call held.
  const writes = calls.filter((call) => call.changes.length > 0).map(textOf);
  const ids = idsIn(entry);
  const isHeld = ids.some((id) => writes.some((text) => mentions(text, id)));
  const mayBe = !isReference && writes.length > 0 && (ids.length === 0 || isHeld);
  return mayBe ? undefined : 'no call changed it';
}

/** The word for how a call ended, as in `: applied` or `went through successfully`. */
function statedEnding(text: string): string {
  const lower = text.toLowerCase();
  const word = /(?::|->|=>|→)\s*(\w+)\s*(?:$|[,;.(])/.exec(lower)?.[1] ?? '';
  if (isOutcome(word) || SUCCESS.test(word)) return word;
  const isHedged = DENIAL.test(lower) || HEDGE.test(lower);
  return (!isHedged && /\b(successfully|succeeded)\b/.exec(lower)?.[1]) || '';
}

/**
 * The parts of an entry that tell of a call, each from its tool's name on. In a list of calls, that
 * is any part which opens with a name. In prose, it must say that the call was made or how it ended.
 */
function clausesOf(entry: string, tools: readonly string[], isList: boolean): string[] {
  // Brackets hold arguments and results, which may quote anything.
  const masked = entry.replace(/\{.*?\}|\(.*?\)|"[^"]*"/gs, (held) => ' '.repeat(held.length));
  const starts = [...masked.matchAll(/[\w.-]*\w/g)].flatMap(({ 0: word, index }) => {
    const before =
      masked
        .slice(0, index)
        .split(/[;\n]|[.,] /)
        .at(-1) ?? '';
    const isLeading =
      /^(?:[\s`*]|call(?:ed|-\d+:?) )*$/i.test(before) &&
      !/^call(ed|-\d+)$/i.test(word) &&
      !/[.,] \W*$/.test(masked.slice(0, index));
    const isMade = MADE.test(before);
    // A tool may be named with a plain word, such as `cancel`.
    const isNamed = tools.includes(word) && (isMade || /_|[a-z][A-Z]/.test(word));
    const isMeant =
      isLeading || (isNamed && ![DENIAL, HEDGE, CONDITION].some((one) => one.test(before)));
    return isMeant || isNamed ? [{ index, isMeant, isClaim: (isLeading && isList) || isMade }] : [];
  });
  return starts.flatMap(({ index, isMeant, isClaim }, at) => {
    const clause = entry.slice(index, starts[at + 1]?.index).replace(/[;\s]+$/, '');
    return isMeant && (isClaim || statedEnding(clause) !== '') ? clause : [];
  });
}

function whyNotMade(
  entry: string,
  calls: readonly EpisodeEvent[],
  tools: readonly string[],
  ids: readonly string[],
): string | undefined {
  const [head = '', tool = ''] = /^([\w.-]*\w)/.exec(entry) ?? [];
  const rest = entry.slice(head.length);
  const stated = statedEnding(rest.replace(/\{.*\}|\(.*?\)/s, ''));
  const isClaim = isOutcome(stated) || SUCCESS.test(stated);
  const isTool =
    tools.includes(tool) || (isOutcome(stated) && rest.startsWith(':') && /_/.test(tool));
  // After a comma, "no errors" denies nothing of the call.
  if (!isTool || (!isClaim && DENIAL.test(rest.replace(/,.*/s, '')))) return undefined;

  const made = calls.filter((call) => call.tool === tool);
  if (made.length === 0) return `${tool} was never called`;
  const about = made.filter(
    (call) => ids.length === 0 || ids.some((id) => mentions(textOf(call), id)),
  );
  if (about.length === 0) return `${tool} was never called on ${ids.join(' or ')}`;
  // A tool of the builder's own need not tell the agent Waybill's word for how it ended.
  const succeeded = !isOutcome(stated) || isSuccess({ outcome: stated });
  const bearsOut = (call: EpisodeEvent): boolean =>
    call.dropped === true ||
    isSuccess(call) === succeeded ||
    // A word such as "rejected" may be the status of the record that was read.
    (!succeeded && mentions(textOf(call), stated));
  if (!isClaim || about.some(bearsOut)) return undefined;
  return succeeded ? `no such call of ${tool} succeeded` : `no such call of ${tool} failed`;
}
