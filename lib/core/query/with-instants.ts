import { InputError } from '../errors';
import type { Column } from '../tables/column';
import {
  holdsOtherText,
  instantsIn,
  isClockTime,
  spellingOf,
  timesIn,
  type Times,
} from '../tables/instants';
import type { Access } from '../tables/warehouse';
import { QueryError, ReadOnlyQuery, type Relation } from './read-only';
import { codeOf, mentions, referenceTo } from './sql-text';

const COMPARES =
  /[<>=]|\b(between|order\s+by|group\s+by|distinct|in|using|min|max|greatest|least)\b/i;
const ORDERS = String.raw`(?:<=|>=|(?<![<-])>|<(?!>)|\bbetween\b)`;
const EQUALS = String.raw`(?:=|<>|\bdistinct\s+from\b)`;
const DATE_ALONE = spellingOf('2026-03-01');

interface TimeColumn extends Times {
  relation: Relation;
  column: Column;
}

/**
 * Prepares a query whose times compare as instants. Where all that it compares are written alike,
 * their text does so already, and they stay text. Otherwise it gets them as timestamps in UTC.
 */
export async function prepareWithInstants(
  access: Access,
  text: string,
  relations: readonly Relation[],
  signal?: AbortSignal,
): Promise<ReadOnlyQuery> {
  const asWritten = await ReadOnlyQuery.prepare(access.sql, text, relations, signal);
  const code = codeOf(text);
  if (!COMPARES.test(code)) return asWritten;
  const all: TimeColumn[] = [];
  for (const relation of relations) {
    for (const column of relation.columns.filter(({ name }) => mentions(code, name))) {
      // What is known of the stored table saves a query for each view of it.
      if (relation.stored && (await holdsOtherText(access, relation.stored, column))) continue;
      const times = await timesIn(access, relation, column);
      if (times) all.push({ ...times, relation, column });
    }
  }
  const literals = [...text.matchAll(/'([^']*)'/g)]
    .map(([, literal = '']) => literal)
    .filter((literal) => literal.includes(':') && spellingOf(literal) !== undefined);
  const differing = (columns: readonly TimeColumn[]): TimeColumn[] =>
    [true, false].flatMap((isClock) => {
      const alike = columns.filter((one) => one.isClock === isClock);
      const spellings = new Set([
        ...alike.map(({ spelling }) => spelling),
        ...literals.filter((literal) => isClockTime(literal) === isClock).map(spellingOf),
      ]);
      return spellings.size > 1 || spellings.has(undefined) ? alike : [];
    });
  // As text, a date alone is out of step with a time only at midnight. That matters where they meet.
  const isTime = ({ spelling }: TimeColumn): boolean => spelling !== DATE_ALONE;
  const meeting = all.filter(({ column }) => standsBeside(code, column, `${ORDERS}|${EQUALS}`));
  const needed = [...differing(all.filter(isTime)), ...differing(meeting)];
  const typing = all.filter(({ isClock }) => needed.some((one) => one.isClock === isClock));
  if (typing.length === 0) return asWritten;

  const typed = await typedRelations(access, text, relations, typing);
  let cause = typeof typed === 'string' ? typed : undefined;
  if (typeof typed !== 'string') {
    const query = await ReadOnlyQuery.prepare(access.sql, text, typed, signal);
    try {
      await query.columns();
      return query;
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      // A query that is faulty either way is told of its own fault.
      await asWritten.columns();
      cause = `the query also needs text (${error.firstSentence})`;
    }
  }
  const [ordered] = differing(all.filter((one) => isTime(one) && isOrdered(code, one.column)));
  if (!ordered) return asWritten;
  throw new InputError(
    `The spellings of ${ordered.relation.name}.${ordered.column.name} cannot be compared as times: ${cause}. Write them all as in 2026-03-01T09:00:00Z.`,
  );
}

/** The relations with these columns as instants, or why they cannot be. */
async function typedRelations(
  access: Access,
  text: string,
  relations: readonly Relation[],
  typing: readonly TimeColumn[],
): Promise<Relation[] | string> {
  // Cast to a timestamp without a zone, a literal would lose its offset.
  const hasOffset = /'\d{4}-\d\d-\d\d[T ][\d:.]+[+-]\d\d[\d:]*'/.test(text);
  const typed = new Map<Column, Column>();
  for (const { relation, column } of typing) {
    const { sql, type, doubt, odd } = await instantsIn(access, relation, column);
    if (doubt !== undefined) return doubt;
    if (odd !== undefined) return `"${odd}" in ${column.name} is no time`;
    if (isUsedAsText(text, column)) return `the query also uses ${column.name} as text`;
    const id = hasOffset && type === 'TIMESTAMP' ? `CAST(${sql} AS TIMESTAMPTZ)` : sql;
    typed.set(column, { ...column, id });
  }
  return relations.map((relation) => ({
    ...relation,
    columns: relation.columns.map((column) => typed.get(column) ?? column),
  }));
}

function standsBeside(code: string, column: Column, operator: string): boolean {
  const reference = referenceTo(column.name);
  const pattern = String.raw`${reference}\s*(?:not\s+|is\s+(?:not\s+)?)?(?:${operator})|(?:${operator})\s*${reference}`;
  return new RegExp(pattern, 'i').test(code);
}

function isOrdered(code: string, column: Column): boolean {
  const lead = String.raw`\border\s+by\s+(?:[\w". ]+,\s*)?|\b(?:min|max|greatest|least|coalesce)\s*\((?:[\w"., ]+,)?\s*|\bbetween\s+\S+\s+and\s+`;
  const isLed = new RegExp(`(?:${lead})${referenceTo(column.name)}`, 'i').test(code);
  // Under another name, it may be any of the things that the query orders.
  const renaming = String.raw`${referenceTo(column.name)}\s+(?:as\s+[\w"]+|(?!from\b)[\w"]+\s*(?:,|from\b))`;
  const mayBeRenamed =
    new RegExp(renaming, 'i').test(code) &&
    new RegExp(String.raw`${ORDERS}|\border\s+by\b|\b(?:min|max)\s*\(`, 'i').test(code);
  return isLed || mayBeRenamed || standsBeside(code, column, ORDERS);
}

/** The uses that DuckDB would accept of a timestamp too, and then fail on or answer differently. */
function isUsedAsText(text: string, column: Column): boolean {
  const reference = referenceTo(column.name);
  const asText = String.raw`\s*(?:\|\||(?:::|\bas\s)\s*(?:varchar|text|string)\b)`;
  const noTime = String.raw`\s*'(?!\d{4}-\d\d-\d\d|\d\d:\d\d|%)`;
  const againstText = String.raw`\s*(?:[<>=!]+|,|(?:not\s+)?in\s*\(|between)${noTime}`;
  const joined = String.raw`(?:\|\||\bconcat\w*\s*\([^)]*)\s*${reference}`;
  return new RegExp(`${reference}(?:${asText}|${againstText})|${joined}`, 'i').test(text);
}
