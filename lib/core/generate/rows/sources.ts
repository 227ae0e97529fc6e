import { toCel } from '../../engine/cel/convert';
import { domainValueSchema, type DomainValue, type ValueFields } from '../../format/domain-tables';
import { exactInteger, isJsonObject, type Json } from '../../format/json';
import { linkName } from '../../format/names';
import { SPEC_COLUMN_TYPES } from '../../format/spec';
import { shapeProblems, valueText } from '../../format/values';
import { jsonOf, RowExpression, type Names } from './expressions';
import { FAKER_EXAMPLES } from './faker';
import { idPattern, UUID, WHOLE_ID } from './ids';
import { choosing, heldBy } from './links';
import { counting, days, money, range, weighted } from './numbers';
import { DomainError, hint, refuse, type Path } from './problems';
import type { Row } from './row';
import { fraction } from './seeds';
import { Computed, type Cell, type Extra, type Make, type Source, type Table } from './table';
import { refuseMethod, type Templates } from './templates';
import { fitted, typeOf, wider } from './types';

const MOST_ITEMS = 1_000;
const MOST_PATH = 40;

/** Each way to make a value, with the fields that go only with it. */
const KINDS = {
  id: [],
  link: ['where', 'to', 'as'],
  one_of: [],
  range: ['step', 'skew'],
  money: ['step', 'skew'],
  days: ['from', 'step', 'skew', 'weekends'],
  chance: [],
  fake: [],
  text: [],
  value: [],
  by: ['cases'],
  fields: [],
  list: ['count', 'keyed_by'],
  total: ['where', 'sum'],
} satisfies Partial<Record<keyof ValueFields, (keyof ValueFields)[]>>;
type Kind = keyof typeof KINDS;

const KIND_NAMES = Object.keys(KINDS) as Kind[];
const WORDS = new Map<string, ValueFields>([
  ...SPEC_COLUMN_TYPES.map((type): [string, ValueFields] => [type, { type }]),
  ['id', { id: 'id' }],
  ['uuid', { id: 'uuid' }],
  ['currency', { type: 'string', fake: 'currency' }],
  ['version', { one_of: [1] }],
]);

/** The long form of any way to write a value. */
export function fieldsOf(value: DomainValue, path: Path): ValueFields {
  if (Array.isArray(value)) return { one_of: value };
  if (value !== null && typeof value === 'object') return value;
  if (typeof value !== 'string') return { one_of: [value] };
  const fields = WORDS.get(value) ?? (/^[a-z]+\.\w+$/.test(value) ? { fake: value } : undefined);
  const help = hint(value, WORDS.keys());
  const advice = help.endsWith('?') ? help : `. For that very text, write [${value}]`;
  return fields ?? refuse(path, `"${value}" is no type or Faker method${advice}`);
}

export function kindOf(fields: ValueFields, path: Path): Kind | undefined {
  const [kind, second] = KIND_NAMES.filter((name) => fields[name] !== undefined);
  if (second) refuse([...path, second], `it has both "${kind ?? ''}" and "${second}". Keep one`);
  for (const option of Object.values(KINDS).flat()) {
    const owners = KIND_NAMES.filter((name) => (KINDS[name] as string[]).includes(option));
    if (fields[option] === undefined || (kind && owners.includes(kind))) continue;
    refuse(
      [...path, option],
      `it has no effect without ${owners.map((name) => `"${name}"`).join(' or ')}`,
    );
  }
  return kind;
}

/** Applies `when` and `nulls`. */
export function sometimes(source: Source, fields: ValueFields, path: Path, names: Names): Source {
  const { nulls } = fields;
  const when = fields.when && new RowExpression(fields.when, [...path, 'when'], names);
  if (!when && !nulls) return source;
  const make: Make = (row, random, extra) => {
    if (nulls && fraction(random) < nulls) return null;
    return when && !when.test(row, extra) ? null : source.make(row, random, extra);
  };
  return { ...source, make, isCertain: source.isCertain === true && !nulls };
}

function choice(choices: NonNullable<ValueFields['one_of']>, isText: boolean, path: Path): Source {
  const written = Array.isArray(choices) ? choices : keysAsValues(Object.keys(choices), isText);
  const values = written.map(toCel);
  const type = values.map(typeOf).reduce(wider, undefined);
  if (Array.isArray(choices)) {
    const [only] = values;
    if (values.length === 1) return { type, isCertain: true, make: () => only };
    return { type, make: (_, random) => random.pick(values) };
  }
  const weights = Object.values(choices);
  const pick = weighted(
    values.map((value, index) => [value, weights[index] ?? 0]),
    path,
  );
  return { type, make: (_, random) => pick(random) };
}

/** A mapping's keys are always text, whatever they were written as. */
function keysAsValues(keys: readonly string[], isText: boolean): Json[] {
  const literal = /^(null|true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/;
  const isLiteral = !isText && keys.every((key) => literal.test(key));
  return keys.map((key) => (isLiteral || key === 'null' ? (JSON.parse(key) as Json) : key));
}

function caseName(value: unknown, path: Path): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? 'true' : 'false';
  // A number's text is cached by the engine, and a bigint's is not.
  if (typeof value === 'bigint') return String(exactInteger(value));
  return valueText(jsonOf(value, [...path, 'by']));
}

/** Compiles the ways in which a domain says what a value is. */
export class Sources {
  constructor(
    private readonly tables: ReadonlyMap<string, Table>,
    readonly templates: Templates,
  ) {}

  table(name: string, path: Path): Table {
    const table = this.tables.get(name);
    return table ?? refuse(path, `there is no table "${name}"${hint(name, this.tables.keys())}`);
  }

  /** `place` is where the value stands in its row, as `items[].product_id`, if it is written. */
  compile(value: DomainValue, path: Path, names: Names, place?: string): Source {
    const fields = fieldsOf(value, path);
    const source = this.plain(fields, path, names, place);
    return sometimes({ ...source, type: fields.type ?? source.type }, fields, path, names);
  }

  private plain(fields: ValueFields, path: Path, names: Names, place?: string): Source {
    const kind = kindOf(fields, path);
    const at = [...path, kind ?? ''];
    const { id = '', fake = '', chance = 0 } = fields;
    switch (kind) {
      case undefined:
        if (!fields.type) refuse(path, `it needs a type, or one of ${KIND_NAMES.join(', ')}`);
        return { isCertain: true, make: () => null };
      case 'id':
        if (id === 'id' || id === 'uuid') return id === 'id' ? WHOLE_ID : UUID;
        return idPattern(id, at, names, this.templates);
      case 'one_of':
        return choice(fields.one_of ?? [], fields.type === 'string', at);
      case 'range':
        return range(fields, path, names);
      case 'money':
        return money(fields, path, names);
      case 'days':
        return days(fields, path, names);
      case 'chance':
        return { type: 'boolean', make: (_, random) => fraction(random) < chance };
      case 'fake':
        if (fake === 'currency')
          return { isCertain: true, make: (row) => row.draft.circumstances.currency };
        if (!FAKER_EXAMPLES.has(fake)) refuseMethod(fake, path);
        return { type: 'string', make: (row, random) => row.draft.world.fake(fake, random) };
      case 'text':
        return { type: 'string', make: this.templates.compile(fields.text ?? '', at, names) };
      case 'value': {
        const expression = new RowExpression(fields.value ?? '', at, names);
        return {
          isCertain: true,
          make: (row, _, extra) => expression.value(row, extra),
          inputs: (row) => expression.inputs(row),
        };
      }
      case 'by':
        return this.cases(fields, path, names, place);
      case 'fields':
        return this.object(fields, at, names, place);
      case 'list':
        return this.list(fields, path, names, place);
      case 'link': {
        const { choose, held } = this.link(fields, path, names, place);
        return {
          type: held.type,
          make: (...args) => (choose(...args) as Row | null)?.value(held) ?? null,
        };
      }
      case 'total':
        return refuse(at, 'it is only for a column of a shared table');
    }
  }

  private inner(value: Json | undefined, path: Path): DomainValue {
    if (path.length > MOST_PATH) refuse(path, 'it is nested too deeply');
    const { success, data, error } = domainValueSchema.safeParse(value);
    if (success) return data;
    const problems = shapeProblems(error.issues);
    throw new DomainError(problems.map((one) => ({ ...one, path: [...path, ...one.path] })));
  }

  private nested(value: Json | undefined, path: Path, names: Names, place?: string): Source {
    const source = this.compile(this.inner(value, path), path, names, place);
    const { make, type } = source;
    return {
      ...source,
      make: (row, random, extra) => fitted(type, make(row, random, extra), path),
    };
  }

  private link(
    fields: ValueFields,
    path: Path,
    names: Names,
    place?: string,
  ): { target: Table; held: Cell; choose: Make } {
    const target = this.table(fields.link ?? '', [...path, 'link']);
    const held = heldBy(target, String(path.at(-1)), fields, path);
    const isKey = target.key.length === 1 && target.key[0] === held;
    if (place !== undefined && isKey) names.table?.nestedLinks.set(place, target.name);
    return { target, held, choose: choosing(target, fields, path, names) };
  }

  private cases(fields: ValueFields, path: Path, names: Names, place?: string): Source {
    const by = new RowExpression(fields.by ?? '', [...path, 'by'], names);
    const written = Object.entries(fields.cases ?? refuse(path, 'it needs "cases" beside "by"'));
    const cases = new Map(
      written.map(([name, value]) => [
        name,
        this.nested(value, [...path, 'cases', name], names, place),
      ]),
    );
    const types = [...cases.values()].map(({ type }) => type);
    const otherwise = cases.get('else');
    return {
      type: types.includes(undefined) ? undefined : types.reduce(wider, undefined),
      isCertain: [...cases.values()].every(({ isCertain }) => isCertain),
      inputs: (row) => [
        ...by.inputs(row),
        ...[...cases.values()].flatMap(({ inputs }) => inputs?.(row) ?? []),
      ],
      make: (row, random, extra) => {
        const name = caseName(by.value(row, extra), path);
        const chosen = cases.get(name) ?? otherwise;
        if (chosen) return chosen.make(row, random, extra);
        return refuse([...path, 'cases'], `it has no case for "${name}", and no "else"`);
      },
    };
  }

  /** A field sees those before it, and the rows that they link to. */
  private object({ fields }: ValueFields, outer: Path, names: Names, place?: string): Source {
    const extra = new Map(names.extra);
    const parts = Object.entries(fields ?? {}).map(([name, value]) => {
      const path = [...outer, name];
      const inside = { table: names.table, extra: new Map(extra) };
      const within = place === undefined ? undefined : `${place}.${name}`;
      const own = fieldsOf(this.inner(value, path), path);
      extra.set(name, undefined);
      if (kindOf(own, path) !== 'link')
        return { name, ...this.nested(value, path, inside, within) };
      const { target, held, choose } = this.link(own, path, inside, within);
      const link = { held, name: linkName(name, own) };
      extra.set(link.name, target);
      return { name, link, ...sometimes({ make: choose }, own, path, inside) };
    });
    const make: Make = (row, random, given) => {
      const known: Record<string, Extra[string]> = { ...given };
      const object = new Map<string, unknown>();
      for (const part of parts) {
        let value = part.make(row, random, known);
        if ('link' in part) {
          known[part.link.name] = value as Row | null;
          value = (value as Row | null)?.value(part.link.held) ?? null;
        }
        known[part.name] = new Computed(value);
        object.set(part.name, value);
      }
      return object;
    };
    return { type: 'any', make };
  }

  private list(fields: ValueFields, path: Path, names: Names, place?: string): Source {
    const { keyed_by: keyedBy, list } = fields;
    const count = counting(fields.count ?? [1, 3], MOST_ITEMS, [...path, 'count'], names);
    if (count.most > MOST_ITEMS)
      refuse([...path, 'count'], `a list has at most ${MOST_ITEMS} items`);
    if (
      keyedBy !== undefined &&
      !(isJsonObject(list) && isJsonObject(list.fields) && keyedBy in list.fields)
    ) {
      refuse([...path, 'keyed_by'], `the list's items have no field "${keyedBy}"`);
    }
    const inside = { table: names.table, extra: new Map(names.extra).set('item', undefined) };
    const within = place === undefined || keyedBy !== undefined ? undefined : `${place}[]`;
    const { make } = this.nested(list, [...path, 'list'], inside, within);
    return {
      type: 'any',
      make: (row, random, extra) => {
        const items = Array.from({ length: Number(count.make(row, random, extra)) }, (_, index) => {
          row.draft.spend(path);
          return make(row, random, { ...extra, item: index + 1 });
        });
        if (keyedBy === undefined) return items;
        const objects = items.filter((item) => item instanceof Map) as Map<string, unknown>[];
        return new Map(objects.map((item) => [String(item.get(keyedBy)), item]));
      },
    };
  }
}
