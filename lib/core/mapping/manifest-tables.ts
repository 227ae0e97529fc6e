import { isJsonObject, type Json, type JsonObject } from '../format/json';
import { tableSpecSchema, type TableSpec } from '../format/manifest';
import { asList, valueAmong } from './fields';

const KEY_NAMES = 'key primary_key primary_keys pk key_column key_columns id_column id_field';

/** What another tool's manifest says of a table's key, links, version and hidden columns. */
export function statedTableSpec(entry: JsonObject): TableSpec | undefined {
  const described = isJsonObject(entry.schema) ? { ...entry.schema, ...entry } : entry;
  const columns = namedItems(valueAmong(described, 'columns fields'));
  const flagged = columns.flatMap(([name, column]) =>
    isJsonObject(column) && valueAmong(column, 'primary_key pk') === true ? [name] : [],
  );
  const key = texts(valueAmong(described, KEY_NAMES)) ?? flagged;
  const links = [
    ...columns.flatMap(([name, column]) =>
      isJsonObject(column) ? link(name, valueAmong(column, 'references foreign_key')) : [],
    ),
    ...statedLinks(valueAmong(described, 'links foreign_keys fks references')),
  ];
  // A bare `version` is more often that of the table's schema.
  const version = valueAmong(described, 'version_column version_field version');
  const hidden = tableSpecSchema.shape.hidden.safeParse(described.hidden).data;
  const spec = {
    ...(key.length > 0 && { key: key.length === 1 ? key[0] : key }),
    ...(links.length > 0 && { links: Object.fromEntries(links) }),
    ...(typeof version === 'string' && /[a-z]{3}/i.test(version) && { version }),
    ...(hidden !== undefined && { hidden }),
  };
  return Object.keys(spec).length > 0 ? spec : undefined;
}

function texts(value: Json | undefined): string[] | undefined {
  const items = asList(value);
  return items?.every((item) => typeof item === 'string') ? items : undefined;
}

function namedItems(value: Json | undefined): [string, Json][] {
  if (isJsonObject(value)) return Object.entries(value);
  return (asList(value) ?? []).flatMap((item): [string, Json][] =>
    isJsonObject(item) && typeof item.name === 'string' ? [[item.name, item]] : [],
  );
}

function statedLinks(value: Json | undefined): [string, string][] {
  if (isJsonObject(value)) return Object.entries(value).flatMap(([name, to]) => link(name, to));
  return (asList(value) ?? []).filter(isJsonObject).flatMap((item) => {
    const [column, another] = texts(valueAmong(item, 'column columns field fields from')) ?? [];
    const to = valueAmong(item, 'references reference ref_table to_table to table');
    return column === undefined || another !== undefined ? [] : link(column, to);
  });
}

/** The target is written `orders`, `orders.id`, `orders(id)` or `{"table": "orders"}`. */
function link(column: string, to: Json | undefined): [string, string][] {
  const target = isJsonObject(to) ? valueAmong(to, 'table resource') : to;
  const table = typeof target === 'string' ? /^[^.(]+/.exec(target)?.[0].trim() : undefined;
  return table ? [[column, table]] : [];
}
