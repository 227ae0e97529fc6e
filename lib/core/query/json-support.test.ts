import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { wasmDatabase } from '../../../test/wasm-database';
import { NativeDatabase } from '../../node/duckdb';
import type { Cell, SqlConnection } from '../sql/connection';
import { quoteText } from '../sql/quote';
import { ReadOnlyQuery } from './read-only';

let native: NativeDatabase;
let wasm: SqlConnection;
beforeAll(async () => {
  native = await NativeDatabase.start();
  wasm = await wasmDatabase();
});
afterAll(() => native.close());

async function rowsOn(sql: SqlConnection, text: string): Promise<Cell[][]> {
  const query = await ReadOnlyQuery.prepare(sql, text, []);
  const columns = await query.columns();
  // A list of JSON values is written without quotes, so its items are made text first.
  const texts = columns.map(({ id, type }) =>
    type.endsWith('[]')
      ? `list_transform(${id}, lambda item: item::VARCHAR)::VARCHAR`
      : `${id}::VARCHAR`,
  );
  return query.run(columns, (rows) => `SELECT ${texts.join(', ')} FROM ${rows}`);
}

async function expectSame(text: string): Promise<void> {
  expect(await rowsOn(wasm, text), text.slice(0, 200)).toEqual(await rowsOn(native, text));
}

const KEYS = ['"a"', '"b"', '"a.b"', '"0"', '"\\u0061"', '"é \\"]"', '""'];
const SCALARS =
  '1 -1 -0 0 1.50 1e2 -0.0 1E400 1e-7 0.00001 1e16 1e21 12345678901234567890123 18446744073709551615 NaN -Infinity true false null';
const blank = fc.constantFrom('', '', ' ', '\n\t');
const { json } = fc.letrec<{ json: string; list: string; object: string }>((tie) => ({
  json: fc
    .tuple(
      blank,
      fc.oneof(
        { maxDepth: 4 },
        fc.oneof(
          fc.constantFrom(...SCALARS.split(' '), '"\\ud83d\\ude00\\/\\u001f\\n,]"', ...KEYS),
          fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
          fc.string({ unit: 'grapheme-ascii' }).map((text) => JSON.stringify(text)),
        ),
        tie('list'),
        tie('object'),
        tie('object'),
      ),
      blank,
    )
    .map((parts) => parts.join('')),
  list: fc.array(tie('json'), { maxLength: 3 }).map((items) => `[${items.join(',')}]`),
  object: fc
    .array(fc.tuple(fc.constantFrom(...KEYS), blank, tie('json')), { maxLength: 4 })
    .map((pairs) => `{${pairs.map(([key, gap, value]) => `${key}${gap}:${value}`).join(',')}}`),
}));

function tableOf(documents: readonly string[]): string {
  const rows = documents.map((text, index) => `(${index}, ${quoteText(text)})`);
  return `(VALUES ${rows.join(', ')}, (-1, NULL)) AS t(n, j)`;
}

describe("JSON on the browser's engine", () => {
  const documents = fc.sample(json, { seed: 16, numRuns: 300 });
  const table = tableOf(documents);

  it.each([
    ...["'$'", "'a'", "'a.b'", "''", '0', '(-1)', `'$."a.b"'`, "'$.a.b'", "'$.b[1]'", "'$[#-1]'"],
    ...["'/a/0'", "'/0'", "'$[*]'", "'$.*'", "'$.a[*].b'", "'*'", `'é "]'`],
  ])("has the terminal's answers at the path %s", async (path) => {
    const functions = ['json_value', 'json_exists', 'json_type', 'json_array_length'];
    // With a wildcard, native DuckDB 1.4's own json_keys fails an assertion.
    if (!path.includes('*')) functions.push('json_keys');
    const calls = functions.map((name) => `${name}(j, ${path})`).join(', ');
    const isNumber = !path.startsWith("'");
    await expectSame(
      `SELECT j, j->${path}, j->>${path}${isNumber ? '' : `, ${calls}`} FROM ${table} ORDER BY n`,
    );
  });

  it('has them for chains, computed paths, whole documents and json_each', async () => {
    await expectSame(
      `SELECT j, j->'a'->'b'->>0, j::JSON->>(n % 3), CAST(j AS JSON)->>chr(97 + n % 2), json(j),
         json_type(j), json_keys(j::JSON), json_array_length(j) FROM ${table} ORDER BY n`,
    );
    for (const path of ['', ", '$.a'"]) {
      await expectSame(
        `SELECT n, key, value::VARCHAR, type, atom::VARCHAR, fullkey, path
         FROM ${table}, json_each(j${path}) ORDER BY ALL`,
      );
    }
  });

  it('takes the same texts for JSON', async () => {
    const edit = fc.tuple(
      json,
      fc.nat(),
      fc.constantFrom('', ...Array.from(',:"[]{}\\0e.- \t')),
      fc.nat(1),
    );
    const damaged = fc.sample(edit, { seed: 17, numRuns: 1500 }).map(([text, at, put, cut]) =>
      Array.from(text)
        .toSpliced(at % text.length, cut, put)
        .join(''),
    );
    const text = `SELECT j, json_valid(j) FROM ${tableOf([...damaged, '', '1 2', '"\\ud800"'])} ORDER BY n`;
    await expectSame(text);
    expect(new Set((await rowsOn(wasm, text)).map(([, valid]) => valid)).size).toBe(3);
  });

  it.each([
    [`'{a'->>'a'`, /^This is not JSON: "\{a"/],
    [`'{}'->>'$.a['`, /^"\$\.a\[" is not a JSON path/],
    [`'{}'->>p FROM (SELECT '$.*' AS p)`, /^A JSON path with a wildcard must be a constant/],
    [`'{}'->>'$..a'`, /^Only the command line can follow/],
    [`{'a': 1}->>'a'`, /^Only the command line can read a STRUCT/],
    [`(repeat('[', 40) || repeat(']', 40))->0`, /^Only the command line can read JSON over 32/],
    ['to_json(1)', /^Only the command line can use to_json, which is in DuckDB's json extension/],
    [`TRY_CAST('{a' AS JSON)->>'a'`, /^Only the command line can use JSON/],
  ])('says why it has no answer to %s', async (expression, message) => {
    await expect(rowsOn(wasm, `SELECT ${expression}`)).rejects.toThrow(message);
  });
});

describe.each([
  ['native DuckDB', () => native],
  ['DuckDB-WASM', () => wasm],
])('arrows on %s', (_engine, engine) => {
  const from = `FROM (SELECT '{"a":{"b":"k"},"l":[1,2]}' AS j, 'k' AS id)`;

  it('bind tighter than a comparison on either side of it', async () => {
    const text = `SELECT id ${from} WHERE id = j->'a'->>'b' AND j->>'$.a.b' = id AND NOT j->>'l' = ''`;
    expect(await rowsOn(engine(), text)).toEqual([['k']]);
  });

  it('leave lambdas, strings, names and comments alone', async () => {
    const text = `SELECT list_transform(j->>'$.l[*]', x -> x || '->'), [j].list_transform(x -> x->'a'->>'b'),
      list_reduce([1, 2], (a, b) -> a + b), $q$->$q$, e'\\'->', /* ' /* -> */ ' */ j->>'$.l[0]' AS "->" -- '
      ${from} WHERE j->>'l' <> '->'`;
    expect(await rowsOn(engine(), text)).toEqual([['[1->, 2->]', '[k]', '3', '->', "'->", '1']]);
  });

  it('keep their spelling in names and errors', async () => {
    const query = await ReadOnlyQuery.prepare(engine(), `SELECT j->>'a' ${from}`, []);
    expect((await query.columns()).map(({ name }) => name)).toEqual([`(j ->> 'a')`]);
    await expect(rowsOn(engine(), `SELECT 1,\n nope->>'a' ${from}`)).rejects.toThrow(
      /"nope"[^]*LINE 2: nope->>'a'/,
    );
  });
});
