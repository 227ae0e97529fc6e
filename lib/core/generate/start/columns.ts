import type { DomainValue, ValueFields } from '../../format/domain-tables';
import type { Json } from '../../format/json';
import { linkName, singular, snakeCase } from '../../format/names';
import { UniqueNames } from '../../import/names';
import { memberOf } from '../compile/vocabulary';
import { guessByName } from './by-name';
import { asDeclared } from './declared';
import { canBeId, holdsParentsKey, type LaidLink, type LaidTable } from './layout';
import { categoriesOf, digitsOf, idPatternOf, isTruth, nullShare, rangeOf } from './measures';
import type { Shape } from './outline';

const FIRST_DAYS = [-120, -15];
const LATER_DAYS = [0, 3];
/** Each gets an hour of its own, which on the same day could be the earlier. */
const LATER_TIMES = [1, 3];
const SOME_NULLS = 0.3;
const PRICE = /^(unit_)?price(_cents)?$/;
const QUANTITY = /^(quantity|qty)$/;
const TOTAL = /^(sub_?)?total(_amount|_cents)?$/;
const COPIED_ADDRESS = /^(bill|ship)(ing|ping)?_(?=address|city|state|region|country|postal|zip)/;
/** These would be taken for something else in an expression. */
const NOT_PLAIN =
  /^(type|int|uint|double|bool|string|bytes|list|map|null|true|false|in|as|it|row|parent|previous|index|today|currency|currencies|timestamp|duration|optional|cel|math|lists|package|namespace|function|import|return|var|let|if|else|for|loop|while|break|continue|const|void)$/;

/** Chooses believable values for the columns of a source's tables. */
export class ColumnWriter {
  /** The columns whose labels come from real rows. */
  readonly copied: string[] = [];
  /** The text columns whose names say nothing of their values. */
  readonly placeholders: string[] = [];
  private readonly linkNames = new Map<LaidLink, string>();

  constructor(private readonly tables: readonly LaidTable[]) {}

  columnsOf(table: LaidTable): Map<string, DomainValue> {
    const links = this.linksOf(table);
    return new Map(
      table.columns.map((column): [string, DomainValue] => {
        const fields = links.get(column) ?? this.valueOf(table, column, links);
        const { isHidden } = column;
        if (isVersion(table, column) && !links.has(column) && !this.isId(table, column))
          return [column.name, 'version'];
        return [column.name, shortened({ ...fields, ...(isHidden && { hidden: true }) })];
      }),
    );
  }

  /** A column holds one link. A second link over it chooses among the rows that agree with the first. */
  private linksOf(table: LaidTable): Map<Shape, ValueFields> {
    const written = new Map<Shape, ValueFields>();
    const taken = new UniqueNames(
      '_',
      table.columns.map(({ name }) => name),
    );
    const rank = (link: LaidLink): number => (link === table.parent ? Infinity : link.from.length);
    for (const link of table.links.toSorted((left, right) => rank(right) - rank(left))) {
      const { from, to, target } = link;
      const pairs = from.map((own, at) => ({ own, theirs: to[at] ?? own }));
      const isSettled = ({ own, theirs }: (typeof pairs)[number]): boolean =>
        written.has(own) || (target === table && own === theirs);
      const [settled, free] = [pairs.filter(isSettled), pairs.filter((pair) => !isSettled(pair))];
      const isAbroad = target === table && !table.isShared && !table.parent;
      const [only] = free;
      if (
        !only ||
        (isAbroad && (table.key.length > 1 || !this.isId(table, only.theirs) || pairs.length > 1))
      )
        continue;
      const stem = linkName(only.own.name, { link: target.name });
      const isImplied = pairs.length === 1 && isPlain(stem) && taken.claim(stem) === stem;
      const name = isImplied
        ? stem
        : taken.claim(isPlain(target.noun) ? `${target.noun}_row` : 'linked_row');
      const where = settled.map(
        ({ own, theirs }) => `${memberOf('it', theirs.name)} == ${nameIn(own)}`,
      );
      const isKey = from.some((one) => table.key.includes(one) && !written.has(one));
      const usual = target === table && !only.own.isRequired ? SOME_NULLS : 0;
      const nulls = link === table.parent || isKey ? 0 : (nullShare(only.own) ?? usual);
      for (const { own, theirs } of free) {
        written.set(own, {
          link: target.name,
          ...((target.key.length > 1 || target.key[0] !== theirs) && { to: theirs.name }),
          ...(!isImplied && { as: name }),
          ...(own === only.own && where.length > 0 && { where: where.join(' && ') }),
          ...(own === only.own && nulls > 0 && { nulls }),
        });
      }
      this.linkNames.set(link, name);
    }
    return written;
  }

  private isId(table: LaidTable, column: Shape): boolean {
    const isLinked = (one: Shape): boolean =>
      table.links.some(({ from, target }) => target !== table && from.includes(one));
    if (!canBeId(column) || isLinked(column)) return false;
    const isHeld = this.tables.some(({ links }) =>
      links.some(({ to }) => to.length === 1 && to[0] === column),
    );
    const isUnique = table.outline.unique.includes(column.name) && column.type === 'integer';
    const isUnderParent = isCounted(table);
    const isLast = table.key.findLast((one) => canBeId(one) && !isLinked(one)) === column;
    return isHeld || isUnique || (isLast && !(isUnderParent && column.type === 'integer'));
  }

  private valueOf(
    table: LaidTable,
    column: Shape,
    links: ReadonlyMap<Shape, ValueFields>,
  ): ValueFields {
    const { key, outline } = table;
    const isKey = key.includes(column);
    if (this.isId(table, column)) return idOf(table.noun, column);
    if (isKey && column.type === 'integer' && isCounted(table)) return { value: 'index' };
    if (column.isHidden || (isTruth(column.name) && !isKey)) return { type: column.type };
    const derived = isKey ? undefined : this.derived(table, column, links);
    if (derived) return derived;
    const guessed = this.plain(table, table.noun, column, `${table.name}.${column.name}`, links);
    const fitted = column.choices ? guessed : asDeclared(guessed, column);
    const isEmail = fitted.fake === 'internet.email';
    const isUnique = outline.unique.includes(column.name) || isEmail;
    // To keep a text unique, a number is added, for which a short column has no room.
    if (isUnique && fitted !== guessed && column.type === 'string') return idOf(table.noun, column);
    const fields = (isEmail ? emailIn(table, column) : undefined) ?? fitted;
    const isLabel =
      table.isShared &&
      /^(name|title)$/i.test(column.name) &&
      fields.fake !== 'person.jobTitle' &&
      fitted === guessed;
    const isText = fields.text !== undefined || (fields.fake ?? 'currency') !== 'currency';
    const nulls = isKey || column.isRequired ? 0 : (nullShare(column) ?? 0);
    if (nulls === 1) return { type: column.type };
    return {
      ...fields,
      ...(isText && (isUnique || isLabel) && { unique: true }),
      ...(nulls > 0 && { nulls }),
    };
  }

  /** What any business works out from other rows: a line's price, an order's total, a billing address. */
  private derived(
    table: LaidTable,
    column: Shape,
    links: ReadonlyMap<Shape, ValueFields>,
  ): ValueFields | undefined {
    const name = snakeCase(column.name);
    const { type } = column;
    const like = (other: LaidTable, pattern: RegExp | string): Shape | undefined =>
      other.columns.find((one) => {
        const isNamed =
          typeof pattern === 'string'
            ? snakeCase(one.name) === pattern
            : pattern.test(snakeCase(one.name));
        const isFilled = !nullShare(one) || one.type === 'string';
        return (
          isNamed &&
          isFilled &&
          !one.isHidden &&
          !other.links.some(({ from }) => from.includes(one))
        );
      });
    const isCopy = PRICE.test(name) || COPIED_ADDRESS.test(name);
    for (const link of isCopy ? table.links : []) {
      const source = like(link.target, name.replace(COPIED_ADDRESS, ''));
      const holder = this.linkNames.get(link);
      const isSure = link.from.every((one) => !links.get(one)?.nulls && !links.get(one)?.where);
      const isAbove = link === table.parent || (link.target.isShared && !table.isShared);
      if (source?.type === type && holder && isSure && isAbove)
        return { value: memberOf(holder, source.name), type };
    }
    const lines = TOTAL.test(name)
      ? this.tables.find((one) => one.parent?.target === table && like(one, PRICE))
      : undefined;
    const [price, quantity] = lines ? [like(lines, PRICE), like(lines, QUANTITY)] : [];
    const isNamed =
      lines && isPlain(lines.name) && !table.columns.some((one) => one.name === lines.name);
    if (!isNamed || price?.type !== type || (type !== 'number' && type !== 'integer'))
      return undefined;
    const factors = [price, ...(quantity?.type === 'integer' ? [quantity] : [])];
    const sum = `sum(${lines.name}.map(line, ${factors.map((one) => memberOf('line', one.name)).join(' * ')}))`;
    return { value: type === 'number' ? `math.round(${sum} * 100) / 100` : sum, type };
  }

  private plain(
    table: LaidTable,
    noun: string,
    shape: Shape,
    label: string,
    links?: ReadonlyMap<Shape, ValueFields>,
  ): ValueFields {
    const { type, choices, name } = shape;
    const place = `${noun}.${snakeCase(name)}`;
    const guess = guessByName(type, place);
    const canMeasure = !isTruth(table.name) && !isTruth(name);
    if (choices?.length && type === 'string') return { one_of: choices };
    if (type === 'any') return this.nested(table, shape, label);
    if (type === 'boolean')
      return { chance: /deleted|blocked|archived|discontinued/.test(place) ? 0.1 : 0.7 };
    if (type === 'date' || type === 'timestamp') {
      return { ...(guess ?? this.day(table, shape, links)), ...(type === 'timestamp' && { type }) };
    }
    if (type !== 'string') return (canMeasure ? rangeOf(shape) : undefined) ?? guess ?? {};
    if (shape.isUuid) return { id: 'uuid' };
    const hasCity = table.columns.some((one) => /city$/i.test(one.name)) || !links;
    const isState = /(^|_)state$/.test(snakeCase(name));
    const categories = canMeasure && !(isState && hasCity) ? categoriesOf(shape) : undefined;
    if (categories) this.copied.push(label);
    if (categories) return { one_of: categories, ...('null' in categories && { type }) };
    const known = digitsOf(shape) ?? (isState && !hasCity ? guessByName(type, '.status') : guess);
    if (known) return known;
    this.placeholders.push(label);
    return placeholderOf(noun, name);
  }

  /** A row's later dates follow its first, and that follows its parent's. */
  private day(
    table: LaidTable,
    shape: Shape,
    links: ReadonlyMap<Shape, ValueFields> | undefined,
  ): ValueFields {
    const firstOf = ({ columns, links: all, noun }: LaidTable): Shape | undefined =>
      columns.find((one) => {
        const isDay =
          (one.type === 'date' || one.type === 'timestamp') &&
          !guessByName(one.type, `${noun}.${snakeCase(one.name)}`);
        return (
          isDay &&
          !one.isHidden &&
          !isTruth(one.name) &&
          !nullShare(one) &&
          !all.some(({ from }) => from.includes(one))
        );
      });
    const later = shape.type === 'timestamp' ? LATER_TIMES : LATER_DAYS;
    const [first, above] = [firstOf(table), table.parent?.target];
    if (!links || table.key.includes(shape)) return { days: FIRST_DAYS };
    if (first && first !== shape && isPlain(first.name)) return { days: later, from: first.name };
    const theirs = above?.parent && !above.parent.target.parent ? firstOf(above) : undefined;
    const holder = table.parent && this.linkNames.get(table.parent);
    return theirs && holder
      ? { days: later, from: memberOf(holder, theirs.name) }
      : { days: FIRST_DAYS };
  }

  private nested(
    table: LaidTable,
    { name, fields, item, keyedBy, sample }: Shape,
    label: string,
  ): ValueFields {
    const inner = (shape: Shape, place: string): Json => {
      const target = this.tables.find(({ outline }) => outline.name === shape.target);
      const canLink =
        target?.key.length === 1 && target !== table && (target.isShared || !table.isShared);
      if (canLink) return { link: target.name };
      const noun = singular(snakeCase(name));
      const isPerson = /^name$/i.test(name);
      return shortened(this.plain(table, isPerson ? 'person' : noun, shape, place));
    };
    if (item && keyedBy !== undefined && !item.fields?.some((one) => one.name === keyedBy))
      return { type: 'any' };
    if (item) {
      const isEmpty = sample.length > 0 && item.sample.length === 0 && item.target === undefined;
      if (isEmpty) return { one_of: [[]] };
      return {
        list: inner(item, `${label}[]`),
        ...(keyedBy !== undefined && { keyed_by: keyedBy }),
      };
    }
    if (!fields) return { type: 'any' };
    return {
      fields: Object.fromEntries(
        fields.map((one) => [one.name, inner(one, `${label}.${one.name}`)]),
      ),
    };
  }
}

/** A whole number in its key counts the rows of each parent. */
function isCounted(table: LaidTable): boolean {
  return holdsParentsKey(table) && !table.columns.some(({ name }) => name === 'index');
}

function isVersion({ key, outline }: LaidTable, column: Shape): boolean {
  return (
    column.name === (outline.version ?? 'version') &&
    column.type === 'integer' &&
    !key.includes(column)
  );
}

function idOf(noun: string, column: Shape): ValueFields {
  if (column.type === 'integer') return { id: 'id' };
  if (column.isUuid) return { id: 'uuid' };
  const words = noun
    .replace(/[^a-z_]/g, '')
    .split('_')
    .filter(Boolean);
  const initials = words.length > 1 ? words.map((word) => word.charAt(0)).join('') : words.join('');
  const usual = `${initials.slice(0, words.length > 1 ? 3 : 2).toUpperCase() || 'ID'}-#####`;
  const room = column.allowed?.length ?? Infinity;
  const short = usual.slice(0, room > 3 ? 1 : 0).padEnd(Math.min(room, usual.length), '#');
  return { id: idPatternOf(column) ?? (usual.length <= room ? usual : short) };
}

/** "Warehouse C4" for a name, and "Zone B" for the rest. Random words would read as nonsense. */
function placeholderOf(noun: string, column: string): ValueFields {
  const isName = /^(name|title|label)$/i.test(column);
  const words = (isName ? noun : snakeCase(column).replace(/_(name|title|label)$/, ''))
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
  const start = words.charAt(0).toUpperCase() + words.slice(1);
  return { text: `${start} {A|B|C|D|E|F}${isName ? '{1|2|3|4|5|6|7|8|9}' : ''}`.trim() };
}

/** A person's own address is made from their name. */
function emailIn({ noun, columns }: LaidTable, email: Shape): ValueFields | undefined {
  if (!/^e_?mail(_address)?$/.test(snakeCase(email.name))) return undefined;
  const madeBy = (method: string): string[] =>
    columns
      .filter((one) => one.type === 'string' && !one.isHidden && !nullShare(one))
      .filter(({ name }) => isPlain(name) && /name$/i.test(name))
      .filter(({ name }) => guessByName('string', `${noun}.${snakeCase(name)}`)?.fake === method)
      .slice(-1)
      .map(({ name }) => `{${name}:slug}`);
  const parts = [...madeBy('person.firstName'), ...madeBy('person.lastName')];
  const names = parts.length > 0 ? parts : madeBy('person.fullName');
  return names.length > 0 ? { text: `${names.join('.')}@example.com` } : undefined;
}

function isPlain(name: string): boolean {
  return /^[a-z]\w*$/i.test(name) && !NOT_PLAIN.test(name);
}

function nameIn({ name }: Shape): string {
  if (isPlain(name)) return name;
  return `row[${JSON.stringify(name)}]`;
}

/** The short way to write it, where there is one. */
function shortened(fields: ValueFields): DomainValue {
  const { id, fake, type, one_of: choices } = fields;
  if (Object.keys(fields).length > 1) return fields;
  if (id !== undefined && !id.includes('#')) return id;
  return fake ?? type ?? (Array.isArray(choices) ? choices : fields);
}
