import type { ASTNode } from '@marcbachmann/cel-js';
import type { Expression } from '../engine/cel/expression';
import { bindingOf, childrenOf, functionName, type Binding } from '../engine/cel/syntax';
import type { Contract, Effect, Read } from '../engine/contract/contract';
import { keyColumns } from '../format/manifest';
import type { TableStore } from '../tables/table-store';

/** What is known of a value before any call. Hidden columns are named as `table.column`. */
interface Origin {
  /** It is a row of this table, or a list of them. */
  table?: string | undefined;
  /** The columns that its rows were looked up by, each with where the value sought came from. */
  sought?: ReadonlyMap<string, Origin> | undefined;
  /** The hidden column that it was worked out from. */
  holds?: string | undefined;
  /** The hidden column that decided which rows it comes from. */
  chosenBy?: string | undefined;
}
type Scope = ReadonlyMap<string, Origin>;

/** A sentence for each way in which a contract lets hidden data reach the caller. */
export function toolLeaks(contract: Contract, tables: TableStore): string[] {
  const flow = new Flow(tables);
  const scope = new Map<string, Origin>();
  if (contract.target) {
    const { table } = contract.target;
    scope.set('target', { table, sought: flow.soughtByKey(table, {}) });
  }
  for (const read of contract.reads) scope.set(read.name, flow.read(read, scope));

  const returned = contract.returns.flatMap((name) => {
    const { table = '', chosenBy } = scope.get(name) ?? {};
    if (chosenBy === undefined || tables.spec(table).hidden === true) return [];
    return [`It returns ${name}, whose rows are chosen by the hidden column ${chosenBy}.`];
  });
  return [...contract.effects.flatMap((effect) => flow.copies(effect, scope)), ...returned];
}

class Flow {
  constructor(private readonly tables: TableStore) {}

  soughtByKey(table: string, key: Origin): Map<string, Origin> {
    return new Map(keyColumns(this.tables.spec(table)).map((column) => [column, key]));
  }

  read({ table, key, lookup, where, filter }: Read, scope: Scope): Origin {
    const sought = key
      ? this.soughtByKey(table, this.of(key, scope))
      : new Map(lookup.columns.map((column, at) => [column, this.of(where[at], scope)]));
    const test = this.of(filter, new Map(scope).set('each', { table, sought }));
    // Looking in a wholly hidden table tells the caller nothing until one of its values is used.
    const isSecret = this.tables.spec(table).hidden === true;
    const column = isSecret ? undefined : lookup.columns.find((name) => this.hides(table, name));
    const { holds, chosenBy } = combine([...sought.values(), test]);
    return { table, sought, chosenBy: (column && `${table}.${column}`) ?? holds ?? chosenBy };
  }

  copies({ op, table, forEach, key, set }: Effect, outer: Scope): string[] {
    const scope = forEach ? new Map(outer).set('each', this.of(forEach, outer)) : outer;
    const [keyName = 'key'] = keyColumns(this.tables.spec(table));
    const written = op === 'insert' ? [[keyName, key] as const, ...set] : [...set];
    return written.flatMap(([column, value]) => {
      const holds = this.hides(table, column) ? undefined : this.whole(this.of(value, scope)).holds;
      if (holds === undefined) return [];
      return [`${value.place} copies the hidden column ${holds} into ${table}.${column}.`];
    });
  }

  private hides(table: string, column: string): boolean {
    const { hidden } = this.tables.spec(table);
    return hidden === true || (Array.isArray(hidden) && hidden.includes(column));
  }

  /** A row that is used as a value brings its hidden columns along. */
  private whole(origin: Origin): Origin {
    const { table, holds, chosenBy } = origin;
    const hidden = table === undefined ? undefined : this.tables.spec(table).hidden;
    const column = Array.isArray(hidden) ? hidden[0] : hidden && '*';
    return { holds: holds ?? (column ? `${table ?? ''}.${column}` : undefined), chosenBy };
  }

  private of(expression: Expression | undefined, scope: Scope): Origin {
    return expression?.ast ? this.node(expression.ast, scope) : {};
  }

  private node(node: ASTNode, scope: Scope): Origin {
    const binding = bindingOf(node);
    if (binding) return this.loop(binding, scope);
    if (node.op === 'id') return scope.get(node.args) ?? {};
    if (node.op === '.' || node.op === '.?') {
      return this.field(this.node(node.args[0], scope), node.args[1]);
    }
    const parts = childrenOf(node).map((child) => this.node(child, scope));
    if (node.op === '[]' || node.op === '[?]') {
      const [holder = {}] = parts;
      const index = node.args[1];
      const name = index.op === 'value' ? index.args : undefined;
      return typeof name === 'string' ? this.field(holder, name) : { ...holder, ...combine(parts) };
    }
    // These pass rows on. Anything else, such as `size(rows)` or `row != null`, only looks at them.
    const keepsRows = ['?:', '+', 'list', 'map'].includes(node.op) || functionName(node) === 'dyn';
    const table = keepsRows ? parts.find((part) => part.table)?.table : undefined;
    return { table, ...combine(parts) };
  }

  private field({ table, sought, holds, chosenBy }: Origin, column: string): Origin {
    if (table === undefined) return { holds, chosenBy };
    // A column that the row was found by holds just what was sought.
    const given = sought?.get(column);
    if (given) return { holds: given.holds, chosenBy };
    return { holds: this.hides(table, column) ? `${table}.${column}` : holds, chosenBy };
  }

  private loop({ macro, variable, source, body }: Binding, scope: Scope): Origin {
    const items = this.node(source, scope);
    const parts = body.map((part) => this.node(part, new Map(scope).set(variable, items)));
    const { holds, chosenBy } = combine(parts);
    if (macro === 'filter') return { ...items, chosenBy: items.chosenBy ?? holds ?? chosenBy };
    const made = macro === 'map' || macro === 'bind' ? parts.at(-1) : { holds };
    return { ...made, chosenBy: items.chosenBy ?? chosenBy };
  }
}

function combine(parts: readonly Origin[]): Origin {
  return {
    holds: parts.find(({ holds }) => holds)?.holds,
    chosenBy: parts.find(({ chosenBy }) => chosenBy)?.chosenBy,
  };
}
