import type { JsonObject } from '../format/json';
import type { Tool } from '../format/tool';

export function text(description: string): JsonObject {
  return { type: 'string', minLength: 1, description };
}

export function oneOf(values: readonly string[]): JsonObject {
  return { type: 'string', enum: [...values] };
}

export const RETRY_KEY = {
  idempotency_key: text('New for each attempt. Send the same one again after a lost response.'),
};

export const VERSION_AND_KEY = {
  expected_version: { type: 'integer', minimum: 1, description: 'The version that you last read.' },
  ...RETRY_KEY,
};

export function inputs(required: JsonObject, optional: JsonObject = {}): JsonObject {
  return {
    type: 'object',
    properties: { ...required, ...optional },
    required: Object.keys(required),
    additionalProperties: false,
  };
}

/** Writes a record's scratch column, which grading ignores. */
export function noteTool(table: string, id: JsonObject): Tool {
  const key = `args.${Object.keys(id).join()}`;
  return {
    name: 'save_note',
    description: 'Replace the working note on a record. It decides nothing, but moves the version.',
    input_schema: inputs({ ...id, note: text('The note.'), ...VERSION_AND_KEY }),
    target: { table, key },
    effects: [{ op: 'update', table, key, set: { working_note: 'args.note' } }],
  };
}
