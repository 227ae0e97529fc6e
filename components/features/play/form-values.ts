import { own } from '@/lib/core/collections';
import type { ToolArgument } from '@/lib/core/format/input-schema';
import { isJsonObject, type Json, type JsonObject } from '@/lib/core/format/json';
import { tryParseJson } from '@/lib/core/format/parse-json';
import { valueText } from '@/lib/core/format/values';

/** The values to pick from, where an argument has only a few. */
export function choicesOf({ choices, types }: ToolArgument): Json[] | undefined {
  return choices ?? (types.join() === 'boolean' ? [true, false] : undefined);
}

/**
 * The arguments that a filled-in form stands for. An empty field is left out. Text that is not of
 * its argument's type is sent as text, so that the engine refuses it as it would from an agent.
 */
export function argumentsFrom(
  fields: readonly ToolArgument[],
  typed: Readonly<Record<string, string>>,
): JsonObject {
  const entries = fields.flatMap((field): [string, Json][] => {
    const text = own(typed, field.name) ?? '';
    if (text === '') return [];
    const picked = choicesOf(field)?.find((choice) => valueText(choice) === text);
    if (picked !== undefined) return [[field.name, picked]];
    const parsed = field.types.includes('string') ? undefined : tryParseJson(text);
    return [[field.name, parsed === undefined ? text : parsed]];
  });
  return Object.fromEntries(entries);
}

/** The reverse of `argumentsFrom`. */
export function textsOf(args: Json | undefined): Record<string, string> {
  const entries = Object.entries(isJsonObject(args) ? args : {});
  return Object.fromEntries(entries.map(([name, value]) => [name, valueText(value)]));
}
