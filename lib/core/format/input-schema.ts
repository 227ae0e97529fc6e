import { isJsonObject, stringifyJson, type Json, type JsonObject } from './json';

/** One argument of a tool, as far as its JSON Schema can be put simply. */
export interface ToolArgument {
  name: string;
  required: boolean;
  /** Empty where the schema allows any type, or says so in a way that is not followed here. */
  types: string[];
  choices: Json[] | undefined;
  description: string | undefined;
  /** Its other constraints, such as `minimum 1`. */
  constraints: string[];
}

const DESCRIBED_APART = ['type', 'enum', 'const', 'description', 'title'];

export function toolArguments(schema: JsonObject): ToolArgument[] {
  const required = Array.isArray(schema.required)
    ? schema.required.filter((name) => typeof name === 'string')
    : [];
  const properties = new Map(
    Object.entries(isJsonObject(schema.properties) ? schema.properties : {}),
  );
  for (const name of required) if (!properties.has(name)) properties.set(name, {});

  return [...properties].map(([name, given]) => {
    const property = isJsonObject(given) ? given : {};
    const constant = property.const === undefined ? undefined : [property.const];
    return {
      name,
      required: required.includes(name),
      types: [property.type].flat().filter((type) => typeof type === 'string'),
      choices: Array.isArray(property.enum) ? property.enum : constant,
      description: typeof property.description === 'string' ? property.description : undefined,
      constraints: Object.entries(property)
        .filter(([keyword]) => !DESCRIBED_APART.includes(keyword))
        .map(([keyword, value]) => `${keyword} ${stringifyJson(value, { spaced: true })}`),
    };
  });
}
