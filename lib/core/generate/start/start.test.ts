import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sqlOf } from '../../../../test/connection';
import { customersOf, domainOf, WORLD } from '../../../../test/domain-rows';
import { checkAll, generateFiles } from '../../../../test/generate-fixture';
import { fromSqlite } from '../../../../test/inputs/from-sqlite';
import { openFiles } from '../../../../test/releases';
import { own } from '../../collections';
import { memoryFile } from '../../files/source';
import { stringifyJson, type JsonObject } from '../../format/json';
import { SPEC_COLUMN_TYPES, type Spec } from '../../format/spec';
import { readDomain } from '../read-domain';
import { standIn } from '../rows/faker';
import { RowMaker } from '../rows/maker';
import { DAY_MS } from '../values';
import type { TableOutline } from './outline';
import { startFromFile, startFromName, startFromRelease, startFromSpec } from './start';
import { writeDomain } from './write';

const SMALL = { size: 20, tasks: 6, episodes: 6 };

const CLINIC = `
CREATE TABLE sites (id serial PRIMARY KEY, name text NOT NULL, head_id int NOT NULL);
CREATE TABLE staff (id serial PRIMARY KEY, site_id int NOT NULL REFERENCES sites, boss_id int REFERENCES staff);
ALTER TABLE sites ADD FOREIGN KEY (head_id) REFERENCES staff (id);
CREATE TABLE rooms (site_id int REFERENCES sites, no int, PRIMARY KEY (site_id, no));
CREATE TABLE patients (id uuid PRIMARY KEY, email text UNIQUE, born_on date, guardian_id uuid REFERENCES patients);
CREATE TABLE visits (
  patient_id uuid REFERENCES patients, seq int, site_id int REFERENCES sites, room_no int, fee numeric(6,2) NOT NULL,
  status text CHECK (status IN ('booked', 'seen')), PRIMARY KEY (patient_id, seq),
  FOREIGN KEY (site_id, room_no) REFERENCES rooms (site_id, no));
CREATE TABLE "visit notes" (patient_id uuid, seq int, body text, FOREIGN KEY (patient_id, seq) REFERENCES visits);
`;

function rowsOf(text: string, customers = 12): (table: string) => JsonObject[] {
  const world = new RowMaker(domainOf(text)).world(WORLD, standIn);
  const dossiers = customersOf(world, customers).map((draft) => draft.dossier());
  const shared = world.shared();
  return (table) => own(shared, table) ?? dossiers.flatMap((dossier) => dossier.rows(table));
}

function tuples(rows: JsonObject[], columns: readonly string[]): string[] {
  const values = rows.map((row) => columns.map((column) => row[column] ?? null));
  return values.filter((parts) => !parts.includes(null)).map((parts) => stringifyJson(parts));
}

async function findingsOf(text: string, spec: Spec = {}): Promise<string[]> {
  const { files } = await generateFiles({ ...SMALL, ...spec, domain: readDomain(text).value });
  const release = await openFiles(files);
  expect(release.tasks).toHaveLength(SMALL.tasks);
  return (await checkAll(release)).findings.map(({ message }) => message);
}

describe('a schema alone', () => {
  test('gives values that its lengths, digits and checks allow', async () => {
    const sql = `CREATE TABLE students (
      code varchar(5) PRIMARY KEY, first_name text, last_name text, email text, grade char(2),
      country char(2), gpa numeric(3,2), credits int CHECK (credits BETWEEN 1 AND 6),
      score numeric CHECK ((score > (300)::numeric) AND (score <= 850)), debt int CHECK (debt < 0))`;
    const { text } = await startFromFile(memoryFile('school.sql', sql));
    for (const row of rowsOf(text)('students')) {
      expect(([row.code, row.grade, row.country] as string[]).join(' ')).toMatch(
        /^S\d{4} [A-F]{2} [A-Z]{2}$/,
      );
      expect(row.email).toMatch(/^candace\.miller\.\d+@example\.com$/);
      expect(row.gpa).toBeLessThan(10);
      expect([1, 2, 3, 4, 5, 6]).toContain(row.credits);
      expect(row.score).toSatisfy((score: number) => score > 300 && score <= 850);
      expect(row.debt).toBeLessThan(0);
    }
  });

  test('names the constraints that its rows may break, and knows how old a pet is', async () => {
    const sql = `CREATE TABLE pets (id int PRIMARY KEY, name text, owner text, born_on date, died_on date,
      UNIQUE (name, owner), UNIQUE (id, name), CHECK (died_on > born_on))`;
    const { text, notes } = await startFromFile(memoryFile('vet.sql', sql));
    expect(notes).toContain(
      'Its rows may break UNIQUE (name, owner) in pets; the check on died_on and born_on in pets.',
    );
    for (const { born_on: born } of rowsOf(text)('pets'))
      expect(Date.parse(WORLD.today) - Date.parse(born as string)).toBeLessThan(14 * 366 * DAY_MS);
  });

  test('gives times that end after they start', async () => {
    const sql =
      'CREATE TABLE calls (id int PRIMARY KEY, starts_at timestamp NOT NULL, ends_at timestamp NOT NULL, note text)';
    const calls = rowsOf((await startFromFile(memoryFile('calls.sql', sql))).text, 100)('calls');
    expect(calls).toHaveLength(100);
    expect(calls.filter((call) => (call.ends_at as string) <= (call.starts_at as string))).toEqual(
      [],
    );
  });

  test('gives linked rows, through composite keys, cycles and self-links', async () => {
    const { text, notes } = await startFromFile(memoryFile('clinic.sql', CLINIC));
    const rows = rowsOf(text);
    for (const [table, from, target, to] of [
      ['sites', 'head_id', 'staff', 'id'],
      ['staff', 'site_id', 'sites', 'id'],
      ['staff', 'boss_id', 'staff', 'id'],
      ['patients', 'guardian_id', 'patients', 'id'],
      ['visits', 'site_id,room_no', 'rooms', 'site_id,no'],
      ['visit_notes', 'patient_id,seq', 'visits', 'patient_id,seq'],
    ] as const) {
      const links = tuples(rows(table), from.split(','));
      expect(links.length, from).toBeGreaterThan(0);
      expect(tuples(rows(target), to.split(',')), from).toEqual(expect.arrayContaining(links));
    }
    expect(new Set(rows('visits').map(({ status }) => status))).toEqual(
      new Set(['booked', 'seen']),
    );
    expect(notes).toEqual([
      expect.stringContaining("patients is taken as the customers' table"),
      'The table "visit notes" is named visit_notes.',
      'visit_notes has no key, so it is given visit_note_id.',
      'Give these values of your own, in place of their placeholders: sites.name.',
    ]);
    for (const { name } of rows('sites')) expect(name).toMatch(/^Site [A-F]\d/);
    expect(await findingsOf(text)).toEqual([]);
  });

  test('of any shape gives a sound domain, with distinct keys and links that resolve', () => {
    const names = fc.constantFrom(
      'id',
      'a',
      'type',
      'Due On',
      'status',
      'total',
      'price',
      'index',
      'users',
      'version',
    );
    const table = fc.record({
      columns: fc.uniqueArray(fc.tuple(names, fc.constantFrom(...SPEC_COLUMN_TYPES)), {
        minLength: 1,
        selector: ([name]) => name,
      }),
      keyLength: fc.nat(2),
      links: fc.array(fc.tuple(fc.nat(9), fc.nat(4)), { maxLength: 3 }),
    });
    const TABLES = ['users', 'orders', 'type', 'it', 'städte'];
    fc.assert(
      fc.property(fc.array(table, { minLength: 1, maxLength: TABLES.length }), (parts) => {
        const keyOf = (at: number): string[] =>
          parts[at]?.columns.slice(0, parts[at].keyLength).map(([name]) => name) ?? [];
        const outlines = parts.map(({ columns, links }, at): TableOutline => ({
          name: TABLES[at] ?? '',
          columns: columns.map(([name, type]) => ({ name, type, sample: [] })),
          key: keyOf(at),
          unique: [],
          references: links.map(([start, other]) => ({
            from: columns
              .slice(start % columns.length)
              .slice(0, keyOf(other % parts.length).length || 1)
              .map(([name]) => name),
            table: TABLES[other % parts.length] ?? '',
            to: [],
          })),
        }));
        const text = writeDomain('any', outlines, []);
        const { problems, domain } = readDomain(text);
        expect(problems, text).toEqual([]);
        const rows = rowsOf(text);
        const keysOf = (name: string): string[] =>
          tuples(rows(name), [domain?.tables.find((one) => one.name === name)?.key ?? []].flat());
        for (const { name, links = {} } of domain?.tables ?? []) {
          expect(new Set(keysOf(name)).size, text).toBe(rows(name).length);
          for (const [column, target] of Object.entries(links)) {
            expect(keysOf(target), text).toEqual(
              expect.arrayContaining(tuples(rows(name), [column])),
            );
          }
        }
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

test("a spec's tables give a domain that meets the spec", async () => {
  const tables: Spec['tables'] = {
    clients: { columns: { client_id: 'string', 'address.city': 'string' } },
    claims: {
      min_rows: 40,
      columns: { claim_id: 'string', amount_cents: 'integer', filed_on: 'date' },
      links: { client_id: 'clients', 'items[].carrier_id': 'carriers' },
    },
  };
  expect(await findingsOf(startFromSpec({ tables }).text, { tables })).toEqual([]);
});

test('a release gives its shape, and no personal value or hidden truth', async () => {
  const lines = (row: (n: number) => JsonObject): string =>
    Array.from({ length: 60 }, (_, n) => `${JSON.stringify(row(n))}\n`).join('');
  const release = await openFiles({
    'members.jsonl': lines((n) => ({
      member_id: `MB-${1000 + n}`,
      name: 'Zofia Wren',
      doctor: n % 2 ? 'Ito' : 'Okafor',
      salary: 51_234 + n * 1_111,
      tier: n % 3 ? 'silver' : 'gold',
      risk_level: 'fraudulent',
      expected_status: 'denied',
      cards: { [`wren_${n}`]: { last_four: '4417' } },
    })),
    'audits.jsonl': lines((n) => ({
      audit_id: `SECRET-${n + 10}`,
      member_id: 'MB-1000',
      kind: 'sting',
    })),
    'waybill.map.json': JSON.stringify({
      tables: {
        members: { key: 'member_id', hidden: ['risk_level'] },
        audits: { key: 'audit_id', hidden: true },
      },
    }),
  });
  const { text, notes } = await startFromRelease(release, sqlOf(release));
  expect(text + notes.join()).not.toMatch(
    /wren|Ito|Okafor|51234|fraudulent|denied|4417|SECRET|sting/i,
  );
  const { tables, tools } = domainOf(text);
  expect(tables.members?.columns).toMatchObject({
    member_id: { id: 'MB-####' },
    salary: { range: [50_000, 200_000] },
    tier: { one_of: { silver: 7, gold: 4 } },
    risk_level: { type: 'string', hidden: true },
  });
  expect([tables.audits?.hidden, Object.keys(tools)]).toEqual([true, ['get_member']]);
  expect(notes.join()).toMatch(/the labels in members\.tier\.,.*: members\.risk_level, audits\./);
});

test('ids of digits alone keep their length, and the first question reads well', async () => {
  const books = Array.from({ length: 30 }, (_, at) => ({
    isbn: `97801234${10_000 + at}`,
    price_cents: 900 + at,
  }));
  const release = await openFiles({
    'manifest.json': stringifyJson({ format: 'waybill/1', tables: { books: { key: 'isbn' } } }),
    'state/books.jsonl': books.map((book) => stringifyJson(book)).join('\n'),
  });
  const { text } = await startFromRelease(release, sqlOf(release));
  expect(rowsOf(text)('books')[0]?.isbn).toMatch(/^\d{13}$/);
  expect(text).toContain('What is the price in cents of book {book.isbn}?');
});

test('a SQLite file is read with its log', async () => {
  const [file, log] = ['open.db', 'open.db-wal'].map((name) => memoryFile(name, fromSqlite(name)));
  const { text } = await startFromFile(file ?? memoryFile('', ''), log && [log]);
  expect(domainOf(text).tables.orders?.columns).toEqual({
    id: 'id',
    status: { one_of: { new: 10 } },
  });
});

test.each([
  ['empty.sql', '', /^empty\.sql: it has no CREATE TABLE/],
  ['cut.sql', 'CREATE TABLE a (\nx int', /^cut\.sql: line 1: a bracket is not closed/],
  ['other.json', '{"users": []}', /^other\.json: it is no spec/],
  [
    'spec.json',
    '{"tables": {"a": {"columns": {"x": "text"}}}}',
    /^spec\.json: tables\.a\.columns\.x/,
  ],
  ['locked.sqlite', 'x'.repeat(512), /^locked\.sqlite: it is no SQLite database/],
])('%s is refused with the cause', async (path, content, problem) => {
  await expect(startFromFile(memoryFile(path, content))).rejects.toThrow(problem);
});

test('a name gives its file', () => {
  expect(readDomain(startFromName('blank').text).problems).toEqual([]);
  expect(() => startFromName('constructor')).toThrow(/There is no domain "constructor"/);
});
