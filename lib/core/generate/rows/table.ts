import type { Json, JsonObject } from '../../format/json';
import type { SpecColumnType } from '../../format/spec';
import type { Random } from '../random';
import type { Path } from './problems';
import type { Row } from './row';

export type GeneratedRow = JsonObject;
export type SharedRows = Partial<Record<string, GeneratedRow[]>>;

/** A table as a release declares it. */
export interface TableDefinition {
  name: string;
  key: string | string[];
  version?: string;
  columns: Record<string, SpecColumnType>;
  links?: Record<string, string>;
  hidden?: string[] | true;
  /** For a table that all customers share, whose size no spec changes: the most that it has. */
  fixedRows?: number;
}

/** All the rows about one customer. */
export interface Dossier {
  rows(table: string): GeneratedRow[];
  /** The same rows, where it can give their values without making an object of each. */
  unwritten?(table: string): readonly Row[];
}

export function countIn(dossier: Dossier, table: string): number {
  return (dossier.unwritten?.(table) ?? dossier.rows(table)).length;
}

/** Names that an expression sees before those of its row. */
export type Extra = Readonly<Record<string, Json | Row | readonly Row[] | Computed | undefined>>;

/** An extra that is already as expressions hold it. */
export class Computed {
  constructor(private readonly value: unknown) {}

  read(): unknown {
    return this.value;
  }
}

/** Gives a value as expressions hold it: an integer is a `bigint`. */
export type Make = (row: Row, random: Random, extra?: Extra) => unknown;

export const MOST_CHARACTERS = 100_000;

/** The usual values, which a column of that type holds as they are. */
export function isFit(type: SpecColumnType | undefined, value: unknown): boolean {
  if (typeof value === 'string') return type === 'string' && value.length <= MOST_CHARACTERS;
  return typeof value === 'bigint' ? type === 'integer' : value === null;
}

export interface Source {
  make: Make;
  /** Undefined where only its values can tell. */
  type?: SpecColumnType | undefined;
  /** It uses no `Random`, so none need be seeded for it. */
  isCertain?: boolean;
  /** The values that its expressions name. */
  inputs?: ((row: Row) => Place[]) | undefined;
}

/** One value of one row. */
export interface Place {
  row: Row;
  cell: Cell;
}

/** A column, a `let`, or the row that a link points at. */
export interface Cell extends Source {
  name: string;
  path: Path;
  /** Its place among a row's values. */
  at: number;
  salt: number;
  /** Twins differ in these, and in nothing else. */
  isWording?: boolean;
  /** It is, or was found to depend on, a total over all customers. */
  isTotalled?: boolean;
  /** No two rows have the same value, whoever their customers are. */
  isUnique?: boolean;
  /** It holds its row's `number`, in digits or otherwise. */
  isNumbered?: boolean;
  link?: Link | undefined;
  /** Brings what `make` or a pin gives to the cell's type. */
  fit(value: unknown): unknown;
}

export interface Link {
  name: string;
  target: Table;
  /** Holds the linked `Row`, or null. */
  cell: Cell;
  /** Its columns, each with the target's column that it holds. */
  parts: [own: Cell, theirs: Cell][];
  /** It points at the row's parent, or at one further up. */
  isAncestor: boolean;
}

export class Table {
  parent: Table | undefined;
  isShared = false;
  /** Columns and `let`s. */
  readonly named = new Map<string, Cell>();
  readonly columns: Cell[] = [];
  readonly cells: Cell[] = [];
  readonly links = new Map<string, Link>();
  /** The tables whose rows belong to its rows or point at them. */
  readonly related = new Map<string, Table>();
  /** Links inside nested values, by path. */
  readonly nestedLinks = new Map<string, string>();
  /** How expressions get each of its names, once one has run. */
  readers: Map<string, (row: Row) => unknown> | undefined;
  key: Cell[] = [];
  /** Groups of cells whose random values must be drawn again where they repeat. */
  readonly distinct: Cell[][] = [];
  version: Cell | undefined;
  /** How many rows a row of the parent has. */
  count: Source = { make: () => 1n, isCertain: true };
  /** How many numbers each customer has for its rows. */
  room = 1;
  given: readonly JsonObject[] | undefined;

  constructor(
    readonly name: string,
    readonly at: number,
    readonly salt: number,
  ) {}

  get path(): Path {
    return ['tables', this.name];
  }

  isUnder(other: Table): boolean {
    return this.parent !== undefined && (this.parent === other || this.parent.isUnder(other));
  }
}
