import { groupBy, own } from '../../collections';
import { parseMoment } from '../../format/dates';
import { isJsonObject, type Json, type JsonObject } from '../../format/json';
import type { SpecColumnType } from '../../format/spec';
import { wider } from '../rows/types';

/** Enough to tell a column's range and its categories. */
export const SAMPLE_ROWS = 2_000;
const MOST_DEPTH = 5;
const MOST_FIELDS = 40;
/** A name that fewer objects have may be data, such as a user's name, and not a field. */
const LEAST_WITH_FIELD = { count: 3, share: 0.25 };

/** What a source says of a column, or of a place inside one. */
export interface Shape {
  name: string;
  type: SpecColumnType;
  isRequired?: boolean | undefined;
  /** Those that the schema itself allows. */
  choices?: string[] | undefined;
  /** The longest text and the numbers that it allows, each infinite where it says nothing. */
  allowed?: { length: number; least: number; most: number; decimals: number } | undefined;
  isUuid?: boolean | undefined;
  isHidden?: boolean | undefined;
  /** Real values, nulls too. They are only to be measured. */
  sample: Json[];
  fields?: Shape[] | undefined;
  item?: Shape | undefined;
  /** For a map, the field of its items that is also their name in it. */
  keyedBy?: string | undefined;
  /** Inside a column, the table that it points at. */
  target?: string | undefined;
}

export interface Reference {
  from: string[];
  table: string;
  /** Empty for the table's key. */
  to: string[];
}

export interface TableOutline {
  name: string;
  columns: Shape[];
  key: string[];
  /** Columns that are unique by themselves. */
  unique: string[];
  references: Reference[];
  /** The constraints that a domain cannot state, in words. */
  unkept?: string[] | undefined;
  version?: string | undefined;
  isHidden?: boolean | undefined;
  /** How many it has, or must have. */
  rows?: number | undefined;
  /** `rows` is a buyer's least, and not a count. */
  isAsked?: boolean | undefined;
}

/** `declared` stands unless the values tell better, as they do of a date in a column of text. */
export function shapeOf(name: string, declared: SpecColumnType, sample: Json[], depth = 0): Shape {
  const values = sample.filter((value) => value !== null);
  const seen = values.map(typeOf).reduce(wider, undefined);
  const isVague =
    declared === 'any' || (declared === 'string' && (seen === 'date' || seen === 'timestamp'));
  const shape: Shape = { name, type: isVague ? (seen ?? declared) : declared, sample };
  if (shape.type !== 'any' || values.length === 0 || depth >= MOST_DEPTH) return shape;
  const inner = (part: string, some: Json[]): Shape =>
    shapeOf(part, 'any', some.slice(0, SAMPLE_ROWS), depth + 1);
  if (values.every(Array.isArray)) return { ...shape, item: inner(name, values.flat() as Json[]) };
  const objects = values.filter(isJsonObject);
  if (objects.length < values.length) return shape;

  const entries = objects.flatMap((object) => Object.entries(object));
  const keyedBy = keyFieldOf(entries);
  if (keyedBy !== undefined) {
    return {
      ...shape,
      keyedBy,
      item: inner(
        name,
        entries.map(([, item]) => item),
      ),
    };
  }
  const least = Math.max(LEAST_WITH_FIELD.count, objects.length * LEAST_WITH_FIELD.share);
  const fields = [...groupBy(entries, ([field]) => field)]
    .filter(([field, some]) => some.length >= least && /^[A-Za-z][A-Za-z_ ]*\d?$/.test(field))
    .slice(0, MOST_FIELDS)
    .map(([field]) => inner(field, valuesIn(objects, field)));
  return fields.length > 0 ? { ...shape, fields } : shape;
}

export function valuesIn(rows: readonly JsonObject[], column: string): Json[] {
  return rows.map((row) => own(row, column) ?? null);
}

/** The shape at the end of a path's steps, which is added where it is not yet known. */
export function shapeAt(shape: Shape, [step, ...rest]: readonly string[]): Shape {
  if (step === undefined) return shape;
  const blank = (name: string): Shape => ({ name, type: 'string', sample: [] });
  shape.type = 'any';
  if (step === '[]') return shapeAt((shape.item ??= blank(shape.name)), rest);
  const fields = (shape.fields ??= []);
  if (!fields.some(({ name }) => name === step)) fields.push(blank(step));
  return shapeAt(fields.find(({ name }) => name === step) ?? shape, rest);
}

function keyFieldOf(entries: readonly [string, Json][]): string | undefined {
  const [[, first] = []] = entries;
  return Object.keys(isJsonObject(first) ? first : {}).find((field) =>
    entries.every(([name, item]) => isJsonObject(item) && own(item, field) === name),
  );
}

function typeOf(value: Json): SpecColumnType {
  if (typeof value === 'string') {
    const moment = parseMoment(value);
    return moment ? (moment.hasTime ? 'timestamp' : 'date') : 'string';
  }
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'bigint' || Number.isInteger(value)) return 'integer';
  return typeof value === 'number' ? 'number' : 'any';
}
