import { own } from '../collections';
import { editedTables } from '../edit/manifest-draft';
import { describeProblem, InputError } from '../errors';
import { isJsonObject, type Json, type JsonObject } from '../format/json';
import { listedAsHidden, MANIFEST_PATH } from '../format/manifest';
import { stemOf } from '../mapping/infer-files';
import { MAPPING_PATH, type Mapping } from '../mapping/schema';
import type { Release } from '../release/release';

// An agent export goes ahead only where it is certain what is hidden. Each doubt refuses it.

/** The columns of one of a table's files. */
export interface PartColumns {
  path: string;
  columns: readonly string[];
  isEmpty: boolean;
}

const SAYS_HIDDEN = /hidd?en|hiddne|(^|_)hide($|_)/i;
const NAMING_MEMBERS = ['name', 'table', 'path', 'file', 'filename'];

export function refusal(reason: string): InputError {
  return new InputError(`Not exported for agents: ${reason}`);
}

export function hiddenColumns({ tables }: Release, table: string): string[] {
  return listedAsHidden(tables.spec(table));
}

/** A manifest that is read only in part may have lost the very line that hides something. */
export function refuseUnreadDeclarations(
  { problems, manifest, tables }: Release,
  saved: Mapping | undefined,
): void {
  const declaring = [manifest?.path, MANIFEST_PATH, MAPPING_PATH];
  const problem = problems.find(
    ({ code, file, message }) =>
      code === 'file.unreadable' &&
      (declaring.includes(file) || (!manifest && /^[^/]*manifest[^/]*$/i.test(file))) &&
      !message.startsWith('invariants['),
  );
  if (problem) throw refusal(`it is not certain what is hidden. ${describeProblem(problem)}.`);

  const declared = {
    ...(manifest?.native && !manifest.owner && manifest.tables),
    ...saved?.tables,
  };
  for (const [name, { hidden }] of Object.entries(declared)) {
    const hides = hidden === true || (Array.isArray(hidden) && hidden.length > 0);
    if (hides && !tables.has(name)) {
      throw refusal(
        `something is hidden in "${name}", but the release has no such table. ` +
          `Its tables are ${tables.names.join(', ')}.`,
      );
    }
  }
}

/** A misspelt name hides nothing, and the column that was meant would go out as a visible one. */
export function refuseAbsentColumns(
  table: string,
  hidden: readonly string[],
  parts: readonly PartColumns[],
): void {
  const named = parts.filter(({ columns, isEmpty }) => !isEmpty || columns.length > 0);
  for (const name of hidden) {
    const split = parts.find(({ path }) => `/${path}`.includes(`/${name}=`));
    if (split) {
      throw refusal(
        `${table} is split into folders by its hidden column ${name} (${split.path}), ` +
          'so each row’s file would give its value away. Write the table as one file.',
      );
    }
    const having = named.filter(({ columns }) => columns.includes(name));
    const known = new Set(having.flatMap(({ columns }) => columns));
    for (const { path, columns } of named.filter((part) => !having.includes(part))) {
      // A file may simply lack it. With a column of its own in its place, it may have been renamed.
      const others = columns.filter((column) => !known.has(column) && !hidden.includes(column));
      if (having.length > 0 && others.length === 0) continue;
      throw refusal(
        `${table} hides the column "${name}", but ${path} has none of that name. ` +
          `If it is misspelt, agents would see the real one. The file has ${others.join(', ')}.`,
      );
    }
  }
}

/**
 * Another tool has its own words for hiding, and a saved mapping can leave them out. Whatever a
 * manifest or mapping calls hidden in any such way must not be among the `outgoing` tables.
 */
export function refuseUnheededClaims(
  release: Release,
  outgoing: ReadonlyMap<string, readonly string[]>,
): void {
  const sources: [string, Json][] = [
    [release.manifest?.path ?? MANIFEST_PATH, release.manifest?.value ?? null],
    [MAPPING_PATH, release.mapping.tables as JsonObject],
  ];
  // What the user has set by hand replaces what the manifest said.
  const edited = Object.keys(editedTables(release.draft));
  for (const [file, value] of sources) {
    for (const { member, names, within } of claimsIn(value, [])) {
      if (release.tables.has(member)) continue;
      const scope = within.filter((name) => release.tables.has(name));
      if (scope.some((table) => edited.includes(table))) continue;
      const isOut = (name: string): boolean =>
        [...outgoing].some(
          ([table, columns]) =>
            (table === name && (scope.length === 0 || scope.includes(name))) ||
            columns.some((column) => `${table}.${column}` === name) ||
            (columns.includes(name) && (scope.length === 0 || scope.includes(table))),
        );
      const name = names.find(isOut);
      if (name === undefined) continue;
      throw refusal(
        `${file} marks "${name}" with "${member}", but it is not hidden as Waybill reads the ` +
          'release. Name it in its table’s "hidden" list, in the manifest or the mapping.',
      );
    }
  }
}

interface Claim {
  member: string;
  /** What it may be hiding. */
  names: string[];
  /** The names of the things that it stands in. */
  within: string[];
}

function* claimsIn(value: Json, around: string[], label?: string): Generator<Claim> {
  if (Array.isArray(value)) for (const item of value) yield* claimsIn(item, around);
  if (!isJsonObject(value)) return;
  const stated = textsIn(NAMING_MEMBERS.map((member) => own(value, member) ?? null));
  const ownNames = [...(label === undefined ? [] : [label]), ...stated, ...stated.map(stemOf)];
  const within = [...around, ...ownNames];
  for (const [member, held] of Object.entries(value)) {
    // Among links, such a word is the name of a column.
    const isClaim = SAYS_HIDDEN.test(member) && label !== 'links';
    if (isClaim && (held === true || held === 'true')) yield { member, names: ownNames, within };
    else if (isClaim && !isJsonObject(held)) yield { member, names: textsIn(held), within };
    else if (isClaim && isJsonObject(held) && !('key' in held)) {
      for (const [table, names] of Object.entries(held))
        yield { member, names: names === true ? [table] : textsIn(names), within: [table] };
    }
    yield* claimsIn(held, within, member);
  }
}

function textsIn(value: Json): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}
