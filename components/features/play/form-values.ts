import { own } from '@/lib/core/collections';
import { argumentValue, type ToolArgument } from '@/lib/core/format/input-schema';
import { isJsonObject, type Json, type JsonObject } from '@/lib/core/format/json';
import { valueText } from '@/lib/core/format/values';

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
    return text === '' ? [] : [[field.name, argumentValue(field, text)]];
  });
  return Object.fromEntries(entries);
}

/** The reverse of `argumentsFrom`. */
export function textsOf(args: Json | undefined): Record<string, string> {
  const entries = Object.entries(isJsonObject(args) ? args : {});
  return Object.fromEntries(entries.map(([name, value]) => [name, valueText(value)]));
}
