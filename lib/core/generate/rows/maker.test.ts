import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { customersOf, domainOf, problemsOf, WORLD } from '../../../../test/domain-rows';
import { own } from '../../collections';
import { stringifyJson, type JsonObject } from '../../format/json';
import { Random } from '../random';
import { FAKER_EXAMPLES, loadFaker, standIn } from './faker';
import { RowMaker } from './maker';

const SHOP = /```yaml\n(.*?)```/s.exec(readFileSync('docs/domain-tables.md', 'utf8'))?.[1] ?? '';

async function rowsOf(
  yaml: string,
  count = 40,
  seed = '1',
): Promise<(table: string) => JsonObject[]> {
  const world = (await new RowMaker(domainOf(yaml)).ready()).world({ ...WORLD, seed });
  const dossiers = customersOf(world, count).map((draft) => draft.dossier());
  await world.addUp(dossiers);
  const shared = world.shared();
  return (table) => own(shared, table) ?? dossiers.flatMap((dossier) => dossier.rows(table));
}

function valuesOf(rows: JsonObject[], ...columns: string[]): string[] {
  return rows.map((row) => stringifyJson(columns.map((column) => row[column] ?? null)));
}

const oneTable = (columns: string): string => `tables: { t: { columns: { id: id, ${columns} } } }`;

describe("the manual's tables", () => {
  it('are declared with their keys, links, types and hidden columns', () => {
    const { tables } = new RowMaker(domainOf(SHOP));
    expect(tables.find(({ name }) => name === 'orders')).toEqual({
      name: 'orders',
      key: 'order_id',
      version: 'version',
      columns: {
        ...{ order_id: 'string', customer_id: 'string', placed_on: 'date', total_cents: 'integer' },
        ...{ is_damaged: 'boolean', note: 'string', status: 'string', version: 'integer' },
      },
      links: { customer_id: 'customers' },
      hidden: ['is_damaged'],
    });
  });

  it('have distinct keys, links that resolve, and sums that add up', async () => {
    const rows = await rowsOf(SHOP);
    for (const [table = '', ...key] of [
      ['customers', 'email'],
      ['products', 'name'],
      ['orders', 'order_id'],
      ['lines', 'order_id', 'product_id'],
    ]) {
      expect(new Set(valuesOf(rows(table), ...key)).size).toBe(rows(table).length);
    }
    const prices = new Map(rows('products').map((one) => [one.product_id, one.price_cents]));
    for (const order of rows('orders')) {
      const lines = rows('lines').filter((line) => line.order_id === order.order_id);
      const amounts = lines.map(
        (line) => Number(line.quantity) * Number(prices.get(line.product_id)),
      );
      expect(amounts.reduce((sum, amount) => sum + amount)).toBe(order.total_cents);
      expect(order.note !== null).toBe(order.is_damaged);
    }
  });

  it('follow the seed, and a new column moves no other', async () => {
    const orders = (await rowsOf(SHOP))('orders');
    const more = SHOP.replace('      placed_on:', '      city: location.city\n      placed_on:');
    expect((await rowsOf(more))('orders')).toMatchObject(orders);
    expect((await rowsOf(SHOP, 40, '2'))('orders')).not.toEqual(orders);
  });

  it('carry a value that is set on to those made from it, and keep the rest', () => {
    const [draft] = customersOf(new RowMaker(domainOf(SHOP)).world(WORLD, standIn), 1);
    const [order] = draft?.rows('orders') ?? [];
    order?.set({ is_damaged: false });
    const before = order?.json();
    order?.set({ is_damaged: true });
    const note = expect.stringMatching(/^The .* came /) as unknown;
    expect(before?.note).toBeNull();
    expect(order?.json()).toEqual({ ...before, is_damaged: true, note });
  });
});

describe('links', () => {
  const FIRM = `
tables:
  teams: { rows: 4, columns: { id: id, lead: { link: staff }, open: { total: cases, where: it.open } } }
  staff: { rows: 30, columns: { id: id, team_id: { link: teams }, boss_id: { link: staff } } }
  bins: { rows: 9, key: [aisle, shelf], columns: { aisle: [A, B, C, D], shelf: { range: [1, 9] } } }
  clients: { columns: { id: uuid, referrer_id: { link: clients } } }
  cases:
    per: clients
    count: [0, 3]
    columns: { id: id, team_id: { link: teams }, aisle: { link: bins }, shelf: { link: bins }, open: { chance: 0.5 } }
`;

  it('resolve through cycles, self-links and composite keys', async () => {
    const rows = await rowsOf(FIRM);
    const strays = (from: string, columns: string[], to: string, key = ['id']): string[] =>
      valuesOf(rows(from), ...columns).filter((one) => !valuesOf(rows(to), ...key).includes(one));
    expect(strays('teams', ['lead'], 'staff')).toEqual([]);
    expect(strays('staff', ['team_id'], 'teams')).toEqual([]);
    expect(strays('cases', ['aisle', 'shelf'], 'bins', ['aisle', 'shelf'])).toEqual([]);
    expect(strays('staff', ['boss_id'], 'staff')).toEqual(['[null]']);
    expect(strays('clients', ['referrer_id'], 'clients')).toEqual(['[null]']);
    expect(rows('staff').filter(({ id, boss_id: boss }) => Number(boss) >= Number(id))).toEqual([]);
  });

  it('choose the same rows with an index as without', async () => {
    const withWhere = async (where: string): Promise<JsonObject[]> => {
      const columns = `zone: [A, B, C], aisle: { link: bins, where: "${where}" }`;
      const yaml = FIRM.replace('aisle: { link: bins }', columns);
      return (await rowsOf(yaml))('cases');
    };
    const indexed = await withWhere('it.aisle == zone && it.shelf > 1');
    expect(indexed).toEqual(await withWhere('it.shelf > 1 && zone == it.aisle'));
    expect(indexed.filter(({ aisle, zone }) => aisle === zone).length).toBeGreaterThan(10);
  });

  it("are counted by a total over all customers' rows", async () => {
    const rows = await rowsOf(FIRM);
    for (const { id, open } of rows('teams')) {
      expect(open).toBe(rows('cases').filter((one) => one.team_id === id && one.open).length);
      expect(open).toBeGreaterThan(0);
    }
  });
});

describe('values', () => {
  it.each([
    ['{ range: [10, 20], step: 5 }', /^(10|15|20)$/],
    ['{ money: [1, 2] }', /^(1\d\d|200)$/],
    ['{ money: [1, 2], type: number }', /^[12](\.\d\d?)?$/],
    ['{ days: [-1, -1], type: timestamp }', /^"2026-03-01T(0[89]|1[0-6]):\d\d:00Z"$/],
    ["{ text: '{123456:money} {today:date} {7:03} \\{' }", /^"USD 1,234.56 2 March 2026 007 {"$/],
    ['{ by: id % 2, cases: { 0: [even], else: [odd] } }', /^"(even|odd)"$/],
    ['{ list: { fields: { n: { value: item } } }, count: 2 }', /^\[{"n":1},{"n":2}]$/],
  ])('%s', async (value, pattern) => {
    const rows = await rowsOf(oneTable(`v: ${value}`));
    for (const { v } of rows('t')) expect(stringifyJson(v ?? null)).toMatch(pattern);
  });

  it('come from each Faker method by the seed alone', async () => {
    const fake = await loadFaker();
    for (const method of FAKER_EXAMPLES.keys()) {
      const draw = (): string[] =>
        [1, 2, 3, 4, 5, 6].map((seed) => fake(method, Random.named(seed)));
      expect(new Set(draw()).size, method).toBeGreaterThan(1);
      expect(draw(), method).toEqual(draw());
    }
  });

  it('from any text are made or refused, and escaped text stays as it is', () => {
    const maker = new RowMaker(domainOf(oneTable('')));
    const [{ top } = { top: undefined }] = customersOf(maker.world(WORLD, standIn), 1);
    const render = (text: string): string | undefined =>
      top && maker.template(text, ['text'], { table: 't' })(top, Random.named(1));
    const units = fc.constantFrom(
      '{',
      '}',
      '|',
      '\\',
      '#',
      ':',
      'id',
      ' ',
      "'",
      'money',
      '1',
      '😀',
    );
    fc.assert(
      fc.property(fc.string({ unit: units }), (text) => {
        expect(problemsOf(() => render(text)).length).toBeLessThanOrEqual(1);
        expect(render(text.replace(/[{}|\\#]/g, '\\$&'))).toBe(text);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe('an impossible table is refused on its line', () => {
  const doubling = Array.from({ length: 19 }, (_, n) => `w${n}: '${`{w${n + 1}}`.repeat(9)}'`);
  it.each([
    [oneTable('a: { link: tt }'), /^tables\.t\.columns\.a\.link: there is no table "tt"/],
    [oneTable('a: { value: b }, b: { value: a }'), /^tables\.t\.columns\.a: it depends on itself/],
    [oneTable('a: { value: idd }'), /^tables\.t\.columns\.a\.value: t has no column or link "idd"/],
    [oneTable('a: { range: [5, 1] }'), /its least, 5, is above its most, 1/],
    [oneTable("a: { value: '1.5', type: integer }"), /holds whole numbers/],
    [oneTable('a: person.fulName'), /Did you mean "person.fullName"/],
    ['tables: { t: { columns: { a: [x, y] } } }', /^tables\.t\.key: two customers could have/],
    ['tables: { t: { per: u, columns: { a: id } }, u: { per: t, columns: { a: id } } }', /circle/],
    // Nothing reaches JavaScript.
    [oneTable('a: helpers.fake'), /not one of the Faker methods/],
    [oneTable('a: person.constructor'), /not one of the Faker methods/],
    [oneTable("a: { text: '{row.constructor}' }"), /no column or link "constructor"/],
    // Nothing runs for long.
    [oneTable("a: { value: 'range(9999).map(x, range(9999).map(y, x * y)).size()' }"), /limit of/],
    [
      oneTable('a: { list: { list: { list: 1, count: 999 }, count: 999 }, count: 999 }'),
      /limit of/,
    ],
    [`words: { w: '{w}' }\n${oneTable("a: { text: '{w}' }")}`, /^words\.w: it uses itself/],
    [`words: { ${doubling.join()}, w19: '' }\n${oneTable("a: { text: '{w0}' }")}`, /limit of/],
    [
      'tables: { t: { columns: { a: id } }, u: { rows: 1000000000, columns: { a: id } } }',
      /The limit is 50,000/,
    ],
  ])('%s', (yaml, problem) => {
    expect(problemsOf(() => new RowMaker(domainOf(yaml)))[0]).toMatch(problem);
  });
});
