import type { SqlConnection } from '../sql/connection';
import { JSON_MACROS } from './json-macros';
import { tokensOf, type Token } from './sql-tokens';

/**
 * DuckDB lets an arrow swallow all that stands before it, so `a.id = b.args->>'id'` would quietly
 * match nothing. These operators bind as PostgreSQL's arrows do, and are just as long.
 */
const OPERATORS = [
  '"~>"(j, path) AS json_extract(j, path)',
  '"~>>"(j, path) AS json_extract_string(j, path)',
];
const TAKES_LAMBDA = /^(?:(?:list_|array_)?(?:transform|apply|filter|reduce)|columns)$/;

/** Defines what the text needs to read JSON on this engine, and gives the text to run. */
export async function withJsonSupport(sql: SqlConnection, text: string): Promise<string> {
  if (!/->|json/i.test(text)) return text;
  const known = await sql.query(
    `SELECT DISTINCT function_name FROM duckdb_functions()
     WHERE function_name IN ('json_quote', '~>>')`,
  );
  const hasExtension = known.some(([name]) => name === 'json_quote');
  if (!known.some(([name]) => name === '~>>')) {
    for (const macro of hasExtension ? OPERATORS : [...JSON_MACROS, ...OPERATORS]) {
      await sql.query(`CREATE MACRO IF NOT EXISTS ${macro}`);
    }
  }
  return rewritten(text, hasExtension);
}

/** Undoes the operators' spelling in a column's name or a message. */
export function withArrows(text: string): string {
  return text.replaceAll('~>', '->');
}

function rewritten(text: string, hasJsonType: boolean): string {
  const tokens = tokensOf(text);
  const brackets: number[] = [];
  let result = '';
  for (const [index, token] of tokens.entries()) {
    if ('([{'.includes(token.text)) brackets.push(index);
    if (')]}'.includes(token.text)) brackets.pop();
    const open = brackets.at(-1) ?? 0;
    let replacement: string | undefined;
    if (token.text === '->>' || (token.text === '->' && !isLambda(tokens, index, open))) {
      replacement = token.text.replace('-', '~');
    } else if (!hasJsonType && isNeedlessCast(tokens, index, open)) replacement = 'TEXT';
    if (replacement !== undefined) result += text.slice(result.length, token.at) + replacement;
  }
  return result + text.slice(result.length);
}

/** An arrow after the bare parameters of an argument that is a function. */
function isLambda(tokens: readonly Token[], arrow: number, open: number): boolean {
  const called = tokens[open - 1]?.text.replaceAll('"', '') ?? '';
  if (!TAKES_LAMBDA.test(called)) return false;
  let first = arrow - 1;
  if (tokens[first]?.text === ')') while (first > open && tokens[first]?.text !== '(') first -= 1;
  if (first - 1 !== open) return tokens[first - 1]?.text === ',';
  return called === 'columns' || tokens[open - 2]?.text === '.';
}

/** A cast to JSON of what is about to be read as JSON anyway. */
function isNeedlessCast(tokens: readonly Token[], index: number, open: number): boolean {
  const before = tokens[index - 1]?.text;
  const called = tokens[open - 1]?.text ?? '';
  if (tokens[index]?.text !== 'json') return false;
  if (before !== '::' && !(before === 'as' && called === 'cast')) return false;
  const next = tokens.slice(index + 1).find(({ text }) => text !== ')')?.text ?? '';
  const outer = before === 'as' ? (tokens[open - 3]?.text ?? '') : called;
  return next.startsWith('->') || (outer.startsWith('json_') && outer !== 'json_valid');
}
