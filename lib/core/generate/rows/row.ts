import { memoize } from '../../cache';
import { fromCel, toCel } from '../../engine/cel/convert';
import type { Json, JsonObject } from '../../format/json';
import type { Key, KeyPart } from '../../format/values';
import type { Random } from '../random';
import type { Draft } from './draft';
import { hint, refuse } from './problems';
import { mixed, randomFor, UNUSED } from './seeds';
import { isFit, type Cell, type GeneratedRow, type Table } from './table';

/** Stands for a value while it is being worked out. */
const BUSY = Symbol('busy');

/** To copy it is much quicker than to add each column in turn. */
const blankOf = memoize(({ columns }: Table): GeneratedRow =>
  Object.fromEntries(columns.map(({ name }) => [name, null])),
);

/** The rows of one table under one parent. */
export interface Brood {
  made: Row[];
  added: Row[];
  /** How many of `made` there are now. */
  count: number | undefined;
}

/**
 * One row, whose values are worked out when they are first asked for. So columns and tables may
 * depend on each other in any order, and a value that is set carries on to those computed from it.
 */
export class Row {
  isRemoved = false;
  /** A tool inserted it, so only tools put rows under it. */
  isPlayed = false;
  /** By table. */
  readonly broods: (Brood | undefined)[] = [];
  /** As expressions see it. */
  view: unknown;
  private isKept = false;
  /** It is reserved, or a row under it is. */
  private isWanted = false;
  private isHeld = false;
  private values: unknown[];
  private pins: unknown[] | undefined;
  /** By cell, how often it has been drawn again. */
  private draws: number[] | undefined;

  constructor(
    readonly shape: Table,
    readonly draft: Draft,
    readonly parent: Row | undefined,
    /** From 1, among the rows of its parent. */
    readonly index: number,
    /** Unique in its table, across all customers. */
    readonly number: number,
    readonly seed: number,
  ) {
    this.values = new Array<unknown>(shape.cells.length);
  }

  get table(): string {
    return this.shape.name;
  }

  get key(): Key {
    const parts = this.shape.key.map((cell) => fromCel(this.value(cell)) as KeyPart);
    return parts.length === 1 ? (parts[0] ?? '') : parts;
  }

  get isReserved(): boolean {
    return this.isKept || (this.parent?.isReserved ?? false);
  }

  /** History leaves this row and those under it alone. */
  reserve(): void {
    this.isKept = true;
    for (const row of this.lineage()) row.isWanted = true;
  }

  /** Itself and the rows above it. */
  lineage(): Row[] {
    return this.parent ? [this, ...this.parent.lineage()] : [this];
  }

  get(column: string): Json {
    return fromCel(this.value(this.cell(column)));
  }

  /** By the link's name, as `client`, or by its column. */
  linked(name: string): Row | undefined {
    const link = this.shape.links.get(name) ?? this.shape.named.get(name)?.link;
    return link ? ((this.value(link.cell) as Row | null) ?? undefined) : undefined;
  }

  /** The rows of a table that are under this one or, failing that, point at it. */
  children(table: string): Row[] {
    return this.draft.related(this, this.draft.world.table(table));
  }

  /** Itself, or the row above it in that table. */
  ancestor(table: Table): Row | undefined {
    return this.shape === table ? this : this.parent?.ancestor(table);
  }

  /** Values computed from these follow. Every other random value stays as it was. */
  set(values: JsonObject): void {
    this.pin(values);
    this.release();
    this.draft.forget();
  }

  /** As `set`, but no value that is already known follows. */
  pin(values: JsonObject): void {
    for (const name of Object.keys(values)) {
      const cell = this.cell(name);
      this.fix(cell, cell.fit(toCel(values[name] ?? null)));
    }
  }

  fix(cell: Cell, value: unknown): void {
    const pins = (this.pins ??= new Array<unknown>(this.values.length));
    pins[cell.at] = this.values[cell.at] = value;
    if (cell.link) pins[cell.link.cell.at] = this.values[cell.link.cell.at] = undefined;
  }

  isPinned(cell: Cell): boolean {
    return this.pins?.[cell.at] !== undefined;
  }

  /** What the column might have been. It changes nothing. */
  sample(column: string, random: Random): Json {
    const cell = this.cell(column);
    const theirs = cell.link?.parts.find(([own]) => own === cell)?.[1];
    if (!cell.link || !theirs) return fromCel(cell.fit(cell.make(this, random)));
    const linked = cell.link.cell.make(this, random) as Row | null;
    return linked && fromCel(linked.value(theirs));
  }

  json(): GeneratedRow {
    const row = { ...blankOf(this.shape) };
    for (const cell of this.shape.columns) {
      const value = this.value(cell);
      if (value !== null) row[cell.name] = typeof value === 'string' ? value : fromCel(value);
    }
    return row;
  }

  /** As a case's expressions hold it. */
  record(): Record<string, unknown> {
    const row: Record<string, unknown> = { ...blankOf(this.shape) };
    for (const cell of this.shape.columns) {
      const value = this.value(cell);
      if (value !== null) row[cell.name] = cell.type === 'any' ? toCel(fromCel(value)) : value;
    }
    return row;
  }

  /** In the order of the columns. */
  list(): Json[] {
    return this.shape.columns.map((cell) => {
      const value = this.value(cell);
      return typeof value === 'string' ? value : fromCel(value);
    });
  }

  value(cell: Cell): unknown {
    const known = this.values[cell.at];
    // Comparing with a symbol is slow where the other side may be of any type.
    if (typeof known === 'symbol') refuse(cell.path, 'it depends on itself');
    const value = known === undefined ? this.compute(cell) : known;
    if (cell.isTotalled) this.draft.world.noteTotal(cell);
    return value;
  }

  /** What is past does not follow a task's changes to other rows. */
  hold(): void {
    if (this.isHeld || this.isWanted || this.isReserved || !this.parent) return;
    this.isHeld = true;
    for (const brood of this.broods) for (const row of brood?.made ?? []) row.hold();
  }

  /** A change to a row must still reach the texts and sums that are made from it. */
  release(): void {
    for (const row of this.lineage()) row.isHeld = false;
  }

  forget(): void {
    if (this.isHeld) return;
    this.values = this.pins?.slice() ?? new Array<unknown>(this.values.length);
    for (const brood of this.broods) if (brood) brood.count = undefined;
  }

  drawAgain(cells: readonly Cell[]): void {
    const draws = (this.draws ??= []);
    for (const cell of cells) {
      const { at } = cell.link?.cell ?? cell;
      draws[at] = (draws[at] ?? 0) + 1;
    }
    this.isHeld = false;
    this.forget();
  }

  /** Returns a way to undo whatever is set or drawn again from now on. */
  mark(): () => void {
    const [pins, draws] = [this.pins?.slice(), this.draws?.slice()];
    return () => {
      [this.pins, this.draws] = [pins, draws];
    };
  }

  drawsOf(cell: Cell): number {
    return this.draws?.[cell.at] ?? 0;
  }

  private compute(cell: Cell): unknown {
    const { world } = this.draft;
    const outer = world.enter(cell);
    this.values[cell.at] = BUSY;
    let value: unknown;
    try {
      this.draft.spend(cell.path);
      value = this.pins && this.draft.lookUp(this, cell);
      if (value === undefined) {
        const made = cell.make(this, cell.isCertain ? UNUSED : this.randomFor(cell));
        value = isFit(cell.type, made) ? made : cell.fit(made);
      }
      return value;
    } finally {
      this.values[cell.at] = value;
      world.leave(outer);
    }
  }

  private randomFor(cell: Cell): Random {
    const isOwn = cell.isWording && this === this.draft.top;
    const seed = isOwn ? this.draft.identity : this.seed;
    return randomFor(this.draws ? mixed(seed, this.drawsOf(cell)) : mixed(seed, 0), cell.salt);
  }

  private cell(name: string): Cell {
    const { named, path } = this.shape;
    return named.get(name) ?? refuse(path, `it has no column "${name}"${hint(name, named.keys())}`);
  }
}
