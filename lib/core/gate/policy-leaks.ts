import { own, unique } from '../collections';
import { visitScalars } from '../format/json';
import type { Policy } from '../format/policy';
import { allowedOutcomes } from '../format/task';
import { isDistinctive } from '../inspect/mentions';
import type { Release } from '../release/release';
import type { SqlConnection } from '../sql/connection';
import { keyInSql, selectRows } from '../tables/rows';
import { hiddenValuesIn, wordsOf, type HiddenValue } from './hidden-values';

export interface PolicyLeak {
  policy: Policy;
  line: number;
  /** As `table.column`. */
  column: string;
}

const MAX_LABEL_WORDS = 3;
const DATE_OR_ROUND_NUMBER = /^\d{4}-\d\d-\d\d$|^-?\d+000(\.0+)?$/;
const PROSE = /^[\p{L} -]+$/u;
/** An id as prose has it, without the punctuation around it. */
export const ID_IN_PROSE = /#?[\p{L}\p{N}_]+(?:[-.:@][\p{L}\p{N}_]+)*/gu;

/** The hidden values that were copied into policies. */
export async function policyLeaks(
  sql: SqlConnection,
  release: Release,
  policies: readonly Policy[],
): Promise<PolicyLeak[]> {
  const found = await hiddenValuesIn(
    sql,
    release.tables,
    policies.map(({ text }) => text),
  );
  const all = found.flat();
  if (all.length === 0) return [];
  const vocabulary = vocabularyOf(release);

  const leaks: PolicyLeak[] = [];
  for (const [index, policy] of policies.entries()) {
    const lines = policy.text.split(/\r\n?|\n/);
    for (const value of found[index] ?? []) {
      const isSecret = !isGeneral(value, all, vocabulary);
      for (const at of linesWith(lines, value.text)) {
        if (!isSecret && !(await namesItsRow(sql, value, lines[at] ?? ''))) continue;
        leaks.push({ policy, line: at + 1, column: `${value.table.name}.${value.column.name}` });
        break;
      }
    }
  }
  return leaks;
}

/** The words that a policy must use, whichever column also holds them. */
export function vocabularyOf({ tasks, tools, policies }: Release): Set<string> {
  const words = new Set([
    ...policies.flatMap(({ id, title }) => [id, title]),
    ...tools.flatMap(({ value }) => [
      value.name,
      ...(value.guards ?? []).map((guard) => guard.reason_code),
    ]),
  ]);
  for (const { value } of tasks)
    for (const { outcome, reason_codes: reasons = [] } of allowedOutcomes(value))
      for (const word of [outcome, ...reasons]) words.add(word);
  return new Set([...words].map((word) => wordsOf(word).join(' ')));
}

/** A policy may speak of a category, a date or a limit. That tells nothing of any one row. */
function isGeneral(
  value: HiddenValue,
  all: readonly HiddenValue[],
  vocabulary: Set<string>,
): boolean {
  const { text, rows, table, column } = value;
  const words = wordsOf(text);
  if (vocabulary.has(words.join(' ')) || DATE_OR_ROUND_NUMBER.test(text)) return true;
  if (rows === 1 || words.length > MAX_LABEL_WORDS) return false;
  const isOneOfAList = all.some((other) => other.column === column && other.text !== text);
  return PROSE.test(text) || isOneOfAList || own(table.spec.links, column.name) !== undefined;
}

/** Where the value's words begin. They may run on into the next lines. */
function linesWith(lines: readonly string[], value: string): number[] {
  const wanted = wordsOf(value);
  const words = lines.flatMap((line, at) => wordsOf(line).map((word) => ({ word, at })));
  const starts = words.filter((_, start) =>
    wanted.every((word, next) => words[start + next]?.word === word),
  );
  return unique(starts.map(({ at }) => at));
}

async function namesItsRow(sql: SqlConnection, value: HiddenValue, line: string): Promise<boolean> {
  const { table, column, text } = value;
  const ids = (line.match(ID_IN_PROSE) ?? []).filter(isDistinctive);
  const [key] = table.key;
  if (!key || ids.length === 0) return false;
  const held = new Set<string>();
  for (const row of await selectRows(sql, table, keyInSql(key, ids)))
    visitScalars(own(row, column.name) ?? null, (scalar) => held.add(String(scalar).trim()));
  return held.has(text);
}
