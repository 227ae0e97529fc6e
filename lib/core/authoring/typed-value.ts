import { exactInteger, stringifyJson, type Json } from '../format/json';
import { tryParseJson } from '../format/parse-json';
import { isKeyPart, type Key } from '../format/values';
import type { Column, ColumnKind } from '../tables/column';

/**
 * The value that typed text stands for in a column. Text that is not of the column's type stays
 * text, so that it is marked as wrong and never passes for some other value.
 */
export function typedValue(kind: ColumnKind, text: string): Json {
  const trimmed = text.trim();
  if (kind === 'text' || kind === 'binary') return text;
  if (trimmed === '') return null;
  if (kind === 'integer') return /^-?\d+$/.test(trimmed) ? exactInteger(trimmed) : text;
  const parsed = tryParseJson(text);
  if (kind === 'float')
    return typeof parsed === 'number' || typeof parsed === 'bigint' ? parsed : text;
  if (kind === 'boolean') return typeof parsed === 'boolean' ? parsed : text;
  if (kind === 'json' || kind === 'empty') return parsed === undefined ? text : parsed;
  // Dates, times and decimals are strings in JSON.
  return trimmed;
}

/** The reverse. A string that would be read back as something else keeps its quotes. */
export function textOfValue(kind: ColumnKind, value: Json): string {
  if (value === null) return '';
  const isBare = typeof value === 'string' && typedValue(kind, value) === value;
  return isBare ? value : stringifyJson(value, { spaced: true });
}

/** A key as it is shown, with ` / ` between the parts of a composite one. */
export function typedKey(columns: readonly Pick<Column, 'kind'>[], text: string): Key | undefined {
  const texts = columns.length > 1 ? text.split('/') : [text];
  const parts = columns.map(({ kind }, index) => typedValue(kind, texts[index]?.trim() ?? ''));
  if (texts.length !== columns.length || parts.includes('') || !parts.every(isKeyPart))
    return undefined;
  return parts.length === 1 ? parts[0] : parts;
}
