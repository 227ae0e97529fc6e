import type { ASTNode, ParseResult } from '@marcbachmann/cel-js';
import { messageOf } from '../../errors';
import type { Json } from '../../format/json';
import { Fault } from '../fault';
import { fromCel } from './convert';
import { evaluator, METER, parser } from './environment';
import type { Meter } from './meter';
import { rewrite } from './rewrite';
import { nodesOf, pathOf } from './syntax';

const SOURCE_SHOWN = 300;

/** The variables that the expressions of one call see, as CEL values. */
export class Scope {
  readonly variables = new Map<string, unknown>();

  constructor(readonly meter: Meter) {
    this.variables.set(METER, meter);
  }
}

/** One expression of a contract. One that does not parse is kept, and fails when it is reached. */
export class Expression {
  readonly ast: ASTNode | undefined;
  /** Why it can never be evaluated. */
  readonly problem: string | undefined;
  private readonly run: ParseResult | undefined;
  private readonly path: string[] | undefined;
  private readonly steps: number = 1;

  /** `place` is where it stands in its tool, such as `guards[1].require`. */
  constructor(
    readonly place: string,
    readonly source: string,
  ) {
    try {
      this.ast = parser.parse(source).ast;
      const run = evaluator.parse(rewrite(this.ast));
      const { error } = run.check();
      if (error) throw error;
      this.run = run;
      this.path = pathOf(this.ast);
      this.steps = nodesOf(this.ast).length;
    } catch (error) {
      this.problem = `${this.ast ? 'it is not valid' : 'it does not parse'}: ${summaryOf(error)}`;
    }
  }

  /** Names the expression in a message. */
  get label(): string {
    const isLong = this.source.length > SOURCE_SHOWN;
    return `${this.place} \`${this.source.slice(0, SOURCE_SHOWN)}${isLong ? '…' : ''}\``;
  }

  fault(reason: string): Fault {
    return new Fault(reason).at(this.label);
  }

  value(scope: Scope): unknown {
    if (!this.run) throw this.fault(this.problem ?? '');
    try {
      scope.meter.spend(this.steps);
      const field = this.path && plainField(scope, this.path);
      if (field !== undefined) return field;
      const value: unknown = this.run(scope.variables);
      if (scope.meter.interruption) throw scope.meter.interruption;
      return value;
    } catch (error) {
      throw this.failure(scope, error);
    }
  }

  json(scope: Scope): Json {
    const value = this.value(scope);
    if (typeof value === 'string') return value;
    try {
      scope.meter.weigh(value);
      return fromCel(value);
    } catch (error) {
      throw this.failure(scope, error);
    }
  }

  test(scope: Scope): boolean {
    const value = this.value(scope);
    if (typeof value !== 'boolean') throw this.fault('its value is neither true nor false');
    return value;
  }

  private failure({ meter }: Scope, error: unknown): Error {
    const { interruption } = meter;
    if (interruption && !(interruption instanceof Fault)) return interruption;
    return this.fault(summaryOf(interruption ?? error));
  }
}

/** Most expressions are just `target.id`. Whatever is not found here is left to the evaluator. */
function plainField({ variables }: Scope, path: readonly string[]): unknown {
  if (path.length !== 2) return undefined;
  const holder = variables.get(path[0] ?? '');
  const name = path[1] ?? '';
  const isPlain = typeof holder === 'object' && holder?.constructor === Object;
  return isPlain && Object.hasOwn(holder, name)
    ? (holder as Record<string, unknown>)[name]
    : undefined;
}

/** The library's own message goes on to quote the rewritten text. */
function summaryOf(error: unknown): string {
  const hasSummary = error instanceof Error && 'summary' in error;
  const summary =
    hasSummary && typeof error.summary === 'string' ? error.summary : messageOf(error);
  return summary.replaceAll('Meter.', '').replace(/^Unknown variable: now$/, 'the task has no now');
}
