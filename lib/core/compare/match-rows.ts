import { batches } from '../collections';
import { queryNumber, type SqlConnection } from '../sql/connection';
import { awaitPair, mapPair, type Pair } from './parts';

/** A join takes about 100 KB for each of its columns, however few its rows. */
const COLUMNS_PER_JOIN = 200;

/** Two relations of `pos` and the columns `v0`, `v1`…, which are equal where the values are. */
export interface Sides extends Pair<string> {
  columns: number;
  /** Which of the columns are the key. Without any, a row is only the same as an equal row. */
  key: number[];
}

/**
 * Creates a table of the rows that differ: `pos_before` and `pos_after`, of which an added or removed
 * row has one, and `d0`, `d1`… for whether each column differs. No row leaves DuckDB.
 */
export async function matchRows(sql: SqlConnection, sqlName: string, sides: Sides): Promise<void> {
  const all = Array.from({ length: sides.columns }, (_, index) => index);
  const suspects = await createSuspects(sql, sqlName, sides, all);
  await matchSuspects(sql, sqlName, { ...sides, ...suspects }, all);
  await awaitPair(suspects, (table) => sql.query(`DROP TABLE ${table}`));
}

/**
 * Sets aside the rows whose hash both sides have equally often. Most are, and a join of whole rows
 * would not fit in memory where one of hashes does.
 */
async function createSuspects(
  sql: SqlConnection,
  sqlName: string,
  sides: Pair<string>,
  all: readonly number[],
): Promise<Pair<string>> {
  const hash = `hash(${listOf(all) || '0'})`;
  const uneven = `${sqlName}_uneven`;
  await sql.query(
    `CREATE OR REPLACE TABLE ${uneven} AS SELECT h FROM (
       SELECT ${hash} AS h, -1 AS weight FROM ${sides.before}
       UNION ALL SELECT ${hash}, 1 FROM ${sides.after}
     ) GROUP BY h HAVING sum(weight) <> 0`,
  );
  const suspects = await awaitPair(sides, async (rows, side) => {
    const table = `${sqlName}_${side}`;
    await sql.query(
      `CREATE OR REPLACE TABLE ${table} AS FROM ${rows} WHERE ${hash} IN (FROM ${uneven})`,
    );
    return table;
  });
  await sql.query(`DROP TABLE ${uneven}`);
  return suspects;
}

async function matchSuspects(
  sql: SqlConnection,
  sqlName: string,
  sides: Sides,
  all: readonly number[],
): Promise<void> {
  const { key } = sides;
  // Too many columns to join on are stood for by their hash.
  const isWide = all.length > COLUMNS_PER_JOIN;
  const whole = isWide ? [all.length] : all;
  const hashed = isWide
    ? mapPair(sides, (rows) => `(SELECT *, hash(${listOf(all)}) AS v${all.length} FROM ${rows})`)
    : sides;
  if (key.length === 0) {
    await createDifferences(sql, sqlName, numbered(hashed, whole), whole, all);
  } else if (await isUnique(sql, sides)) {
    await createDifferences(sql, sqlName, mapPair(sides, first), key, all);
  } else {
    // Rows that share a key are first matched with their equals, and only the rest in order.
    const unequal = `${sqlName}_unequal`;
    await createDifferences(sql, unequal, numbered(hashed, whole), whole, all);
    await createDifferences(sql, sqlName, numbered(among(sides, unequal), key), key, all);
    await sql.query(`DROP TABLE ${unequal}`);
  }
}

/** The rows of each side that a table of differences holds. */
export function among(sides: Pair<string>, differences: string): Pair<string> {
  return mapPair(
    sides,
    (rows, side) => `(FROM ${rows} WHERE pos IN (SELECT pos_${side} FROM ${differences}))`,
  );
}

function listOf(columns: readonly number[]): string {
  return columns.map((index) => `v${index}`).join(', ');
}

async function isUnique(sql: SqlConnection, sides: Sides): Promise<boolean> {
  for (const rows of [sides.before, sides.after]) {
    const repeats = `SELECT 1 FROM ${rows} GROUP BY ${listOf(sides.key)} HAVING count(*) > 1 LIMIT 1`;
    if (await queryNumber(sql, repeats)) return false;
  }
  return true;
}

function first(rows: string): string {
  return `(SELECT *, 1 AS nth FROM ${rows})`;
}

/** Adds `nth`, which tells apart the rows that are equal in those columns. */
function numbered(sides: Pair<string>, by: readonly number[]): Pair<string> {
  const partition = by.length === 0 ? '' : `PARTITION BY ${listOf(by)}`;
  return mapPair(
    sides,
    (rows) => `(SELECT *, row_number() OVER (${partition} ORDER BY pos) AS nth FROM ${rows})`,
  );
}

async function createDifferences(
  sql: SqlConnection,
  sqlName: string,
  { before, after }: Pair<string>,
  on: readonly number[],
  all: readonly number[],
): Promise<void> {
  const differs = (index: number): string => `(a.v${index} IS DISTINCT FROM b.v${index})`;
  const compared = all.filter((index) => !on.includes(index));
  const same = on.map((index) => `a.v${index} IS NOT DISTINCT FROM b.v${index}`);
  const select = (columns: readonly number[]): string => {
    const own = columns.filter((index) => compared.includes(index));
    const flags = columns.map((index) =>
      own.includes(index)
        ? `a.pos IS NOT NULL AND b.pos IS NOT NULL AND ${differs(index)} AS d${index}`
        : `false AS d${index}`,
    );
    return `SELECT ${['a.pos AS pos_before', 'b.pos AS pos_after', ...flags].join(', ')}
      FROM ${before} a FULL JOIN ${after} b ON ${[...same, 'a.nth = b.nth'].join(' AND ')}
      WHERE ${['a.pos IS NULL', 'b.pos IS NULL', ...own.map(differs)].join(' OR ')}`;
  };
  if (compared.length <= COLUMNS_PER_JOIN) {
    await sql.query(`CREATE OR REPLACE TABLE ${sqlName} AS ${select(all)}`);
    return;
  }
  const parts = [];
  for (const columns of batches(all, COLUMNS_PER_JOIN)) {
    const part: string = `${sqlName}_part${parts.length}`;
    await sql.query(`CREATE OR REPLACE TABLE ${part} AS ${select(columns)}`);
    parts.push(part);
  }
  const flags = all.map((index) => `coalesce(bool_or(d${index}), false) AS d${index}`);
  await sql.query(
    `CREATE OR REPLACE TABLE ${sqlName} AS SELECT pos_before, pos_after, ${flags.join(', ')}
     FROM (${parts.map((part) => `FROM ${part}`).join(' UNION ALL BY NAME ')}) GROUP BY pos_before, pos_after`,
  );
  for (const part of parts) await sql.query(`DROP TABLE ${part}`);
}
