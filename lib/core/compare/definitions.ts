import { omit } from '../collections';
import type { Policy } from '../format/policy';
import { toolWrites, type Tool } from '../format/tool';
import type { Release } from '../release/release';
import { changedFields, token, type FieldChange } from './fields';
import { mapPair, matchById, namesOf, type Named, type Pair, type Parts } from './parts';

/** Of an observed tool, these tell which calls were made and not what the tool is. */
const SEEN_IN_CALLS = ['observed', 'description', 'input_schema', 'requestor'];

export interface PolicyChange extends Named, Pair<string> {
  /** Its rules or overrides differ, and not only its wording. */
  behaviour: boolean;
  /** Those of the front matter. Each rule is a field of its own, as `rules.<name>`. */
  fields: FieldChange[];
}

export interface ToolChange extends Named {
  /** It may answer a call differently, and not only be described so. */
  behaviour: boolean;
  fields: FieldChange[];
}

export interface InvariantChange extends Named {
  fields: FieldChange[];
}

function compareNamed<T, Changed extends Named>(
  items: Pair<readonly T[]>,
  idOf: (item: T) => string,
  compare: (pair: Named & Pair<T>) => Changed | undefined,
): Parts<Changed> {
  const { added, removed, both } = matchById(items, idOf);
  const changed = both.flatMap((pair) => compare(pair) ?? []);
  return { added: namesOf(added), removed: namesOf(removed), changed };
}

export function comparePolicies(releases: Pair): Parts<PolicyChange> {
  return compareNamed(
    mapPair(releases, ({ policies }) => policies),
    ({ id }) => id,
    (pair) => {
      const texts = mapPair(pair, ({ text }) => text.replaceAll('\r\n', '\n'));
      if (texts.before === texts.after) return undefined;
      const fields = changedFields(mapPair(pair, frontMatterOf));
      const behaviour = fields.some(({ field }) => field !== 'title' && field !== 'team');
      return { id: pair.id, behaviour, fields, ...texts };
    },
  );
}

function frontMatterOf({ title, team, overrides, rules }: Policy): object {
  const each = Object.entries(rules).map(([name, value]) => [`rules.${name}`, value] as const);
  return { title, team, overrides: overrides.toSorted(), ...Object.fromEntries(each) };
}

export function compareTools(releases: Pair): Parts<ToolChange> {
  const uncalled = uncalledTools(releases);
  return compareNamed(
    mapPair(releases, ({ tools }) =>
      tools.map(({ value }) => value).filter(({ name }) => !uncalled.includes(name)),
    ),
    ({ name }) => name,
    compareTool,
  );
}

/** Those that one release lacks, where it knows of its tools only from calls and so may have them. */
export function uncalledTools({ before, after }: Pair): string[] {
  const lacking = ({ tools }: Release, other: Release): string[] => {
    if (!tools.some(({ value }) => value.observed)) return [];
    const known = new Set(tools.map(({ value }) => value.name));
    return other.tools.map(({ value }) => value.name).filter((name) => !known.has(name));
  };
  return [...lacking(before, after), ...lacking(after, before)];
}

function compareTool({ id, ...pair }: Named & Pair<Tool>): ToolChange | undefined {
  if (pair.before === pair.after) return undefined;
  const isObserved = pair.before.observed === true || pair.after.observed === true;
  const ignored = ['writes_inferred', ...(isObserved ? SEEN_IN_CALLS : [])];
  const fields = changedFields(mapPair(pair, (tool) => omit(tool, ignored)));
  const behaviour = behaviourOf(pair.before) !== behaviourOf(pair.after);
  if (fields.length === 0 && behaviour) {
    const order = mapPair(pair, ({ reads }) => Object.keys(reads ?? {}));
    fields.push({ field: 'order of reads', ...order });
  }
  return fields.length === 0 ? undefined : { id, behaviour, fields };
}

/** Reads run in the order in which they are written, so that order counts. */
function behaviourOf(tool: Tool): string {
  if (tool.declared) return token([toolWrites(tool)]);
  const {
    input_schema: schema,
    target,
    reads = {},
    guards = [],
    effects = [],
    returns = [],
  } = tool;
  const parts = [target, Object.entries(reads), guards, effects, returns];
  return token([withoutProse(schema), ...parts]);
}

/** A member called `description` that holds text describes. One that holds a schema is an argument. */
function withoutProse(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutProse);
  if (typeof schema !== 'object' || schema === null) return schema;
  const isProse = (name: string, value: unknown): boolean =>
    (name === 'description' || name === 'title') && typeof value === 'string';
  return Object.fromEntries(
    Object.entries(schema)
      .filter(([name, value]) => !isProse(name, value))
      .map(([name, value]) => [
        name,
        name === 'const' || name === 'enum' ? value : withoutProse(value),
      ]),
  );
}

export function compareInvariants(releases: Pair): Parts<InvariantChange> {
  return compareNamed(
    mapPair(releases, ({ invariants }) => invariants),
    ({ id }) => id,
    (pair) => {
      const fields = changedFields(pair);
      return fields.length === 0 ? undefined : { id: pair.id, fields };
    },
  );
}
