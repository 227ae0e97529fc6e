import type { ExpectedChange } from '../format/change';
import type { JsonObject } from '../format/json';
import type { Invariant } from '../format/manifest';
import type { Complication, Spec } from '../format/spec';
import type { Finish, ScheduledEvent } from '../format/task';
import type { Tool } from '../format/tool';
import type { Family, Variant } from './compile/families';
import type { Agent, Performance } from './play/agents';
import type { Desk } from './play/desk';
import type { CustomerOptions, WorldOptions } from './rows/world';
import type { Dossier, SharedRows, TableDefinition } from './rows/table';

export type { Family } from './compile/families';
export type { Dossier, GeneratedRow, SharedRows, TableDefinition } from './rows/table';

export interface PolicyDefinition {
  id: string;
  title: string;
  team?: string;
  rules?: JsonObject;
  overrides?: string[];
  /** Markdown. */
  body: string;
}

/** What the spec's mix asks of one task. */
export interface Slot {
  family: Family;
  outcome: string;
  complications: Complication[];
  variant: Variant;
  /** The task that is the same but for one rule. `breaks` tells which of the two this is. */
  twin?: { index: number; breaks: boolean };
  split?: string;
}

/** A customer's rows, with a task in them. None of this comes from the contracts. */
export interface Scenario extends Dossier {
  instruction: string;
  policies: string[];
  finish: Finish;
  expected: ExpectedChange[];
  /** The facts that the user must be told. */
  answer: string[];
  events: ScheduledEvent[];
  /** No guard stops an agent that skips the policies' checks. */
  isUnguarded: boolean;
  /** The place in the domain that says what its reference does. */
  path: (string | number)[];
  play(agent: Agent, desk: Desk): Promise<Performance>;
}

/**
 * A domain at work on one spec. An episode reads only its own customer's rows and the shared tables,
 * so a release of any size can be written and played a few customers at a time.
 */
export interface Workshop {
  policies: PolicyDefinition[];
  history(customer: CustomerOptions): Dossier;
  scenario(customer: CustomerOptions, slot: Slot, now: string): Scenario;
  /** The tables with `fixedRows`. They may hold totals over the dossiers. */
  sharedRows(dossiers: Iterable<Dossier>, pause?: () => Promise<void>): Promise<SharedRows>;
}

export interface Domain {
  name: string;
  title: string;
  summary: string;
  /** The table that a spec's `size` counts. */
  mainTable: string;
  tables: TableDefinition[];
  /** The tables that any release of this domain has, whoever made it. */
  requiredTables: string[];
  invariants: Invariant[];
  /** As `table.column`, the visible texts that the domain writes a hidden text into. */
  quoting: string[];
  tools: Tool[];
  /** At every difficulty. */
  families: Family[];
  outcomes: string[];
  /** Scratch columns, which grading leaves out. */
  ignored: string[];
  defaults: { currencies: string[] };
  /** Those whose rules are in force at the spec's difficulty. */
  familiesFor(spec: Spec): Family[];
  canConflict(spec: Spec): boolean;
  open(spec: Spec, options: WorldOptions): Promise<Workshop>;
}
