import { omit, own } from '../collections';
import { InputError } from '../errors';
import { isJsonObject, type JsonObject } from '../format/json';
import { keyColumns } from '../format/manifest';
import { singular, snakeCase } from '../format/names';
import { keyOfRow } from '../tables/rows';
import {
  readValues,
  valuesBetween,
  type LooseChange,
  type ShapeContext,
  type Values,
} from './change-values';
import {
  COLUMN_NAMES,
  FROM_NAMES,
  KEY_NAMES,
  operationCalled,
  PREVIOUS_VERSION_NAMES,
  RESULTING_VERSION_NAMES,
  SET_NAMES,
  TABLE_NAMES,
  TO_NAMES,
} from './change-words';
import { asInteger, nameAmong, valueAmong } from './fields';
import { keyIn, tableCalled } from './record-names';

const OP_NAMES = 'op operation';
/** These may also be columns, so they count only where they hold an operation's word. */
const MAYBE_OP_NAMES = ['change_type', 'action', 'change', 'kind', 'type'];
const EQUALITY = /^(eq|equals?|is|={1,3})$/i;

/** One item of a list of changes, which concerns a row of `table`. */
export function readListedChange(
  item: JsonObject,
  table: string,
  context: ShapeContext,
): LooseChange {
  const keyNames = keyColumns(own(context.tables, table));
  const column = valueAmong(item, COLUMN_NAMES);
  const isField = typeof column === 'string';
  const values = isField ? fieldValues(item, column) : rowValues(item, table, context);
  const wholeRows = [valueAmong(item, TO_NAMES), valueAmong(item, FROM_NAMES)];
  const rows = isField ? [] : [values.set, ...wholeRows.filter(isJsonObject)];
  const key =
    keyIn(item, table, context.tables) ??
    rows.map((row) => keyOfRow(keyNames, row)).find((found) => found !== undefined) ??
    (context.record?.table === table ? context.record.key : undefined);
  const op = isField ? 'update' : (operationOf(item) ?? values.op);
  const mayBeNew =
    item.upsert === true || (op === undefined && nameAmong(item, 'row') !== undefined);
  return {
    table,
    key,
    op: op ?? 'update',
    set: op === 'delete' ? {} : omit(values.set, keyNames),
    from: values.from,
    previous_version: asInteger(valueAmong(item, PREVIOUS_VERSION_NAMES)),
    resulting_version: asInteger(valueAmong(item, RESULTING_VERSION_NAMES)),
    ...(mayBeNew && { upsert: true }),
  };
}

/** A JSON Patch item whose path starts at a table: `/orders/O-1` or `/orders/O-1/status`. */
export function readStatePatch(item: JsonObject, context: ShapeContext): LooseChange | undefined {
  if (typeof item.path !== 'string' || !item.path.startsWith('/')) return undefined;
  const [, name, written, ...inside] = item.path.split('/');
  const table = tableCalled(name, context.tables);
  if (table === undefined || written === undefined) return undefined;
  const key = written === '-' ? null : unescapePointer(written);
  const { op = null, value = null } = item;
  const row: JsonObject =
    inside.length > 0 ? { ...item, path: `/${inside.join('/')}`, key } : { op, key, set: value };
  if (inside.length === 0 && !isJsonObject(value) && operationCalled(op) !== 'delete') {
    throw new InputError(`the patch of "${item.path}" gives no row`);
  }
  return readListedChange(row, table, { ...context, record: undefined });
}

function unescapePointer(part: string): string {
  return part.replaceAll('~1', '/').replaceAll('~0', '~');
}

function fieldValues(item: JsonObject, column: string): Values {
  // A JSON Patch writes the column as `/status`.
  const isPointer = column.startsWith('/');
  if (isPointer && column.includes('/', 1)) {
    throw new InputError(`the patch path "${column}" reaches inside a column`);
  }
  const name = isPointer ? unescapePointer(column.slice(1)) : column;
  const word = valueAmong(item, `${OP_NAMES} operator`);
  if (typeof word === 'string' && !operationCalled(word) && !EQUALITY.test(word)) {
    throw new InputError(`"${word}" on "${name}" does not say which value it ends with`);
  }
  const before = valueAmong(item, FROM_NAMES);
  const to = valueAmong(item, `${TO_NAMES} value equals eq expected expected_value`);
  if (to === undefined && before === undefined && operationCalled(word) !== 'delete') {
    throw new InputError(`the change of "${name}" gives no new value`);
  }
  return {
    set: { [name]: to ?? null },
    from: before === undefined ? undefined : { [name]: before },
  };
}

function rowValues(item: JsonObject, table: string, context: ShapeContext): Values {
  const values = valueAmong(item, SET_NAMES);
  if (isJsonObject(values)) return readValues(values, context.shape);
  if (Array.isArray(values) && values.length > 0 && values.every(isJsonObject)) {
    const columns = values.map((field) => valueAmong(field, COLUMN_NAMES));
    if (columns.every((column) => typeof column === 'string')) {
      const fields = values.map((field, index) => fieldValues(field, columns[index] ?? ''));
      return { set: Object.fromEntries(fields.flatMap(({ set }) => Object.entries(set))) };
    }
  }
  const whole = valuesBetween(valueAmong(item, FROM_NAMES), valueAmong(item, TO_NAMES));
  if (whole) return whole;
  if (valueAmong(item, 'row after') === null || item.deleted === true || item.exists === false) {
    return { op: 'delete', set: {} };
  }
  const described = [
    TABLE_NAMES,
    `${KEY_NAMES} where match ${singular(snakeCase(table))}_id`,
    PREVIOUS_VERSION_NAMES,
    RESULTING_VERSION_NAMES,
    operationName(item) ?? '',
  ].flatMap((names) => nameAmong(item, names) ?? []);
  return readValues(omit(item, described), context.shape);
}

function operationName(item: JsonObject): string | undefined {
  if (nameAmong(item, OP_NAMES) !== undefined) return OP_NAMES;
  return MAYBE_OP_NAMES.find((name) => operationCalled(valueAmong(item, name)));
}

/** An unknown word is handed on, so that the schema refuses it by name. */
function operationOf(item: JsonObject): string | undefined {
  const names = operationName(item);
  const word = names === undefined ? undefined : valueAmong(item, names);
  if (typeof word !== 'string') return undefined;
  return operationCalled(snakeCase(word).split('_')[0]) ?? word;
}
