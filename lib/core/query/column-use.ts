import { tokensOf } from './sql-tokens';

/** What decides whether a query gives any row: which of a column's values are equal, their order too, or more. */
export type Use = 'equality' | 'order' | 'spelling';

const setOf = (words: string): ReadonlySet<string | undefined> => new Set(words.split(' '));
/** With one of these beside it, a name is no part of a longer expression. */
const STARTS = setOf(', ( select distinct where and or not on by having qualify when');
const ENDS = setOf(
  ', ) ; from where and or then join left right inner full cross anti semi group order having qualify limit union except intersect asc desc',
);
const ORDERS = setOf('< > <= >=');
const ITEM_STARTS = setOf('select distinct ,');
const CLAUSES = setOf('select by from where on having qualify (');
/** What may stand before a bracket whose rows go nowhere but under their own names. */
const BEFORE_ROWS = setOf('from join as exists ,');
const EQUALS = /\0(?:==|<>|!=|is(?:\0not)?\0distinct\0from|(?:not\0)?in)(?=\0)/g;
const NAME = /^[a-z_\u0080-\uffff]/;
const ENDS_OPERAND = /[\w\u0080-\uffff)\]}']$/;

/** The tokens, without tables' names before columns' and with `=` for every test of equality. */
function wordsOf(text: string): string[] {
  const all = tokensOf(text).map((token) => token.text);
  const isDot = (at: number): boolean => all[at] === '.' && all[at + 2] !== '(';
  return all
    .filter((_, at) => !isDot(at) && !isDot(at + 1))
    .map((word) => (word.startsWith('"') ? word.slice(1, -1).replaceAll('""', '"') : word))
    .join('\0')
    .replace(EQUALS, '\0=')
    .replace(/\0=\0\(\0select(?:\0distinct)?(?=\0)/g, '\0=\0(')
    .split('\0');
}

/** Where it cannot tell, it says `spelling`. */
export function useOf(text: string, column: string): Use {
  return new Query(wordsOf(text)).useOf(column.toLowerCase());
}

/** Whether the query only filters one table, so that no row of it has any bearing on another. */
export function testsEachRowAlone(text: string): boolean {
  const words = wordsOf(text);
  const from = words.indexOf('from');
  const source = words.slice(from + 1, words.indexOf('where'));
  const others = setOf('from select group having over qualify limit union except intersect');
  return (
    words[0] === 'select' &&
    words.includes('where') &&
    /^\w+( (as )?\w+)?$/.test(source.join(' ')) &&
    !words.some((word, at) => at > 0 && at !== from && others.has(word))
  );
}

class Query {
  /** A column may then take another's name by its place alone. */
  private readonly renamesByPlace: boolean;
  private readonly followed = new Set<string>();

  constructor(private readonly words: readonly string[]) {
    this.renamesByPlace = /\0(union|except|intersect|\)\0as\0\()\0/.test(words.join('\0'));
  }

  useOf(name: string): Use {
    if (this.followed.has(name)) return 'equality';
    this.followed.add(name);
    const { words } = this;
    const first = this.firstThatCounts();
    const uses = words.map((word, at) => {
      if (word === 'columns' && words[at + 1] === '(') return 'spelling';
      return word === name && at >= first ? this.useAt(at) : 'equality';
    });
    return (['spelling', 'order'] as const).find((use) => uses.includes(use)) ?? 'equality';
  }

  /** What a query shows of a row does not decide whether there is one, unless a later clause names it. */
  private firstThatCounts(): number {
    const { words } = this;
    const from = words.findIndex((word, at) => word === 'from' && this.clauseAt(at) === 0);
    const list = words.slice(0, Math.max(from, 0));
    const isAlias = (at: number): boolean =>
      ENDS_OPERAND.test(list[at - 1] ?? '') &&
      !STARTS.has(list[at - 1]) &&
      (words[at + 1] === ',' || at + 1 === from);
    const isNamed = list.some(
      (word, at) => NAME.test(word) && isAlias(at) && words.includes(word, from),
    );
    return words[0] === 'select' && !isNamed && !this.renamesByPlace ? from : 0;
  }

  private useAt(at: number): Use {
    const { words } = this;
    const [before, after] = [words[at - 1], words[at + 1]];
    if (before === 'as') return this.isComputed(at) ? 'spelling' : 'equality';
    if (STARTS.has(before) && after === 'is') return 'equality';
    if (STARTS.has(before) && isComparison(after)) {
      const other = words[at + 2] === '(' ? at + 3 : at + 2;
      return this.endsAt(other) ? this.compared(after, other) : 'spelling';
    }
    const operator = before === '(' ? at - 2 : at - 1;
    if (isComparison(words[operator]) && this.endsAt(at)) {
      const isAlone = STARTS.has(words[operator - 2]);
      return isAlone ? this.compared(words[operator], operator - 1) : 'spelling';
    }
    return STARTS.has(before) && (after === 'as' || this.endsAt(at)) ? this.listed(at) : 'spelling';
  }

  private compared(operator: string | undefined, other: number): Use {
    const { words } = this;
    const word = words[other] ?? '';
    if (!NAME.test(word)) return operator === '=' && /^['\d]/.test(word) ? 'equality' : 'spelling';
    if (words.some((one, at) => one === word && this.isComputed(at))) return 'spelling';
    return operator === '=' ? 'equality' : 'order';
  }

  /** For a name that is a whole item of some list. */
  private listed(at: number): Use {
    const { words } = this;
    const clause = this.clauseAt(at);
    const opener = words[clause - 1];
    if (words[clause] === 'by') return opener === 'order' ? 'order' : 'equality';
    if (words[clause] === '(')
      return opener === 'using' || opener === 'count' ? 'equality' : 'spelling';
    const isValue = opener === '(' && !BEFORE_ROWS.has(words[clause - 2]);
    if (words[clause] !== 'select' || isValue || this.renamesByPlace) return 'spelling';
    return words[at + 1] === 'as' ? this.useOf(words[at + 2] ?? '') : 'equality';
  }

  /** Whether a name is given here to anything but a column. */
  private isComputed(at: number): boolean {
    const { words } = this;
    if (words[at - 1] === ')') return true;
    return (
      words[at - 1] === 'as' && !(NAME.test(words[at - 2] ?? '') && ITEM_STARTS.has(words[at - 3]))
    );
  }

  private endsAt(at: number): boolean {
    return at + 1 === this.words.length || ENDS.has(this.words[at + 1]);
  }

  /** The place of the word or open bracket that begins the clause around a place. */
  private clauseAt(place: number): number {
    let depth = 0;
    for (let at = place - 1; at >= 0; at -= 1) {
      const word = this.words[at];
      if (depth === 0 && CLAUSES.has(word)) return at;
      depth += Number(word === ')') - Number(word === '(');
    }
    return -1;
  }
}

function isComparison(word: string | undefined): boolean {
  return word === '=' || ORDERS.has(word);
}
