import { own, setOwn } from '../collections';
import { parseMoment } from '../format/dates';
import { isJsonObject, type Json, type JsonObject } from '../format/json';
import { kindOfType, type Column, type ColumnKind } from './column';
import { structField, typeArguments } from './column-sql';
import * as scalar from './scalar-types';
import type { ValueType } from './scalar-types';

const NULL_TOKEN = scalar.jsonToken(null);

/** For a column of mixed values, or one whose file says nothing of its type. */
export const ANYTHING: ValueType = {
  holds: 'any value',
  accept: (value) => value,
  token: scalar.jsonToken,
};

/** As everywhere else, `7` and `"7"` are one key. */
export const ANY_KEY: ValueType = {
  ...ANYTHING,
  token: scalar.textToken,
  rank: (value) => (typeof value === 'number' || typeof value === 'bigint' ? value : Infinity),
};

const ANYTHING_DATED: ValueType = {
  ...ANYTHING,
  token: (value) =>
    typeof value === 'string' && parseMoment(value)
      ? scalar.momentToken(value)
      : scalar.jsonToken(value),
};

export function hasDateName(name: string): boolean {
  return /^date$|_(date|on|at)$/.test(name);
}

export function tokenOf(type: ValueType, value: Json | undefined): string {
  return value === null || value === undefined ? NULL_TOKEN : type.token(value);
}

export function sameValue(
  type: ValueType,
  left: Json | undefined,
  right: Json | undefined,
): boolean {
  return left === right || tokenOf(type, left) === tokenOf(type, right);
}

/** `holdsDates` says that most values of a text column look like dates. */
export function typeOfColumn(column: Column, isKey: boolean, holdsDates: boolean): ValueType {
  if (holdsDates) return scalar.DATED_TEXT;
  const type = typeOfKind(column.kind, column.type);
  if (type !== ANYTHING) return type;
  if (isKey) return ANY_KEY;
  return hasDateName(column.name) ? ANYTHING_DATED : ANYTHING;
}

function typeOfKind(kind: ColumnKind, sqlType: string): ValueType {
  switch (kind) {
    case 'text':
    case 'binary':
      return sqlType === 'UUID' ? scalar.UUIDS : scalar.TEXT;
    case 'integer':
      return scalar.integers(sqlType);
    case 'float':
      return scalar.floats(sqlType);
    case 'decimal':
      return scalar.decimals(sqlType);
    case 'boolean':
      return scalar.BOOLEANS;
    case 'date':
      return scalar.DATES;
    case 'timestamp':
      return scalar.timestamps(sqlType);
    case 'time':
      return scalar.TIMES;
    case 'json':
      return nestedType(sqlType);
    case 'empty':
      return ANYTHING;
  }
}

/** Parquet states the type of what is inside a list, struct or map. JSON does not. */
function nestedType(sqlType: string): ValueType {
  const inner = (type: string): ValueType => typeOfKind(kindOfType(type), type);
  if (sqlType.endsWith(']')) return listsOf(inner(sqlType.slice(0, sqlType.lastIndexOf('['))));
  if (sqlType.startsWith('MAP(')) {
    const member = inner(typeArguments(sqlType)[1] ?? 'VARCHAR');
    return objectsOf(`maps of ${member.holds}`, () => member, []);
  }
  if (!sqlType.startsWith('STRUCT(')) return ANYTHING;
  const fields = typeArguments(sqlType).map(structField);
  const types = new Map(fields.map(({ name, fieldType }) => [name, inner(fieldType)]));
  const names = [...types.keys()];
  return objectsOf(`objects with ${names.join(', ')}`, (name) => types.get(name), names);
}

function listsOf(element: ValueType): ValueType {
  return {
    holds: `lists of ${element.holds}`,
    accept: (value) => {
      if (!Array.isArray(value)) return undefined;
      const items = value.map((item) => (item === null ? null : element.accept(item)));
      return items.every((item) => item !== undefined) ? items : undefined;
    },
    token: (value) =>
      Array.isArray(value)
        ? JSON.stringify(value.map((item) => tokenOf(element, item)))
        : scalar.jsonToken(value),
  };
}

function objectsOf(
  holds: string,
  typeOf: (name: string) => ValueType | undefined,
  always: readonly string[],
): ValueType {
  const namesIn = (value: JsonObject): string[] => [...new Set([...always, ...Object.keys(value)])];
  return {
    holds,
    accept: (value) => {
      if (!isJsonObject(value)) return undefined;
      const accepted: JsonObject = {};
      for (const name of namesIn(value)) {
        const type = typeOf(name);
        const given = own(value, name) ?? null;
        const member = type && (given === null ? null : type.accept(given));
        if (member === undefined) return undefined;
        setOwn(accepted, name, member);
      }
      return accepted;
    },
    token: (value) => {
      if (!isJsonObject(value)) return scalar.jsonToken(value);
      const members = namesIn(value)
        .sort()
        .map((name) => [name, tokenOf(typeOf(name) ?? ANYTHING, own(value, name))]);
      return JSON.stringify(members);
    },
  };
}
