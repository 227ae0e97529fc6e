import { ByteBuffer } from 'flatbuffers';
import {
  parquetSchema,
  type FileMetaData,
  type KeyValue,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { InputError, messageOf } from '../errors';
import { convertedSql, leavesOf } from './parquet-types';

// Parquet has no type for a duration. Arrow writes plain integers, and their unit only in its own schema.

/** In the order of Arrow's `TimeUnit`. */
const UNITS = ['s', 'ms', 'us', 'ns'] as const;
export type DurationUnit = (typeof UNITS)[number];
export type Durations = ReadonlyMap<SchemaElement, DurationUnit>;

const ARROW_KEY = 'ARROW:schema';
/** For a copy that cannot have Arrow's schema, since that names the columns which were left out. */
export const DURATIONS_KEY = 'waybill:durations';
/** The members' places in the tables of Arrow's `Message.fbs` and `Schema.fbs`. */
const SLOTS = { header: 8, fields: 6, typeTag: 8, type: 10, children: 14, unit: 4 };
const DURATION_TAG = 18;
const CONTINUATION = -1;

/** The leaves of a file's schema that hold durations. */
export function durationsOf(metadata: FileMetaData): Durations {
  const valueOf = (wanted: string): string | undefined =>
    metadata.key_value_metadata?.find(({ key }) => key === wanted)?.value;
  const leaves = parquetSchema(metadata).children.flatMap(leavesOf);
  if (!leaves.some(isPlainInteger)) return new Map();
  const arrow = valueOf(ARROW_KEY);
  const units = arrow
    ? arrowUnits(arrow, leaves.length)
    : (valueOf(DURATIONS_KEY)?.split(',') ?? []);
  // A writer that drops columns may copy the schema of the file that it read.
  if (units.length !== leaves.length) return new Map();
  return new Map(
    leaves.flatMap((leaf, index) => {
      const unit = UNITS.find((one) => one === units[index]);
      return unit && isPlainInteger(leaf) ? [[leaf, unit] as const] : [];
    }),
  );
}

/** The metadata by which a copy that has these leaves keeps its durations. */
export function durationMetadata(
  leaves: readonly SchemaElement[],
  durations: Durations,
): KeyValue[] | undefined {
  const units = leaves.map((leaf) => durations.get(leaf) ?? '');
  return units.some(Boolean) ? [{ key: DURATIONS_KEY, value: units.join() }] : undefined;
}

function isPlainInteger({
  type,
  logical_type: logical,
  converted_type: old,
}: SchemaElement): boolean {
  return (
    type === 'INT64' && (logical?.type ?? 'INTEGER') === 'INTEGER' && (old ?? 'INT_64') === 'INT_64'
  );
}

/** For each leaf, its unit if it is a duration. Arrow's own reader refuses the types newer than it. */
function arrowUnits(base64: string, expected: number): (string | undefined)[] {
  const units: (string | undefined)[] = [];
  try {
    const buffer = new ByteBuffer(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
    const member = (table: number, slot: number): number | undefined => {
      const offset = buffer.__offset(table, slot);
      return offset > 0 ? table + offset : undefined;
    };
    const visit = (table: number, slot: number): number => {
      const list = member(table, slot);
      const length = list === undefined ? 0 : buffer.__vector_len(list);
      for (let index = 0; index < length && units.length <= expected; index += 1) {
        const field = buffer.__indirect(buffer.__vector(list ?? 0) + index * 4);
        if (visit(field, SLOTS.children) <= 0) units.push(unitOf(field));
      }
      return length;
    };
    const unitOf = (field: number): string | undefined => {
      const [tag, type] = [member(field, SLOTS.typeTag), member(field, SLOTS.type)];
      if (!tag || !type || buffer.readUint8(tag) !== DURATION_TAG) return undefined;
      const unit = member(buffer.__indirect(type), SLOTS.unit);
      return unit === undefined ? 'ms' : UNITS[buffer.readInt16(unit)];
    };
    const message = buffer.__indirect(buffer.readInt32(0) === CONTINUATION ? 8 : 4);
    const header = member(message, SLOTS.header);
    if (header !== undefined) visit(buffer.__indirect(header), SLOTS.fields);
    return units;
  } catch (error) {
    throw new InputError(`the Arrow schema in its footer is damaged (${messageOf(error)})`);
  }
}

/** A column of this type with its durations as intervals or, if it `isExact`, nanoseconds as text. */
export function intervalsSql(
  value: string,
  type: string,
  column: SchemaTree,
  durations: Durations,
  isExact = false,
): string {
  return convertedSql(value, type, column, (held, leaf) => {
    const unit = durations.get(leaf);
    if (unit === 'ns' && isExact) return exactIntervalSql(held);
    return unit ? intervalSql(held, unit) : held;
  });
}

/** An integer of this unit as an interval, which holds microseconds. */
function intervalSql(value: string, unit: DurationUnit): string {
  const scaled = { s: ' * 1000000', ms: ' * 1000', us: '', ns: ' // 1000' }[unit];
  return `to_microseconds(${value}${scaled})`;
}

/** Nanoseconds as an interval is written, with every digit. */
function exactIntervalSql(value: string): string {
  const whole = `CAST(to_microseconds(abs(${value}) // 1000000000 * 1000000) AS VARCHAR)`;
  const fraction = `rtrim(lpad(CAST(abs(${value}) % 1000000000 AS VARCHAR), 9, '0'), '0')`;
  return `(CASE WHEN ${value} < 0 THEN '-' ELSE '' END || ${whole} || rtrim('.' || ${fraction}, '.'))`;
}
