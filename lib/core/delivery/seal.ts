import { compareText, omit, own, setOwn } from '../collections';
import { describeProblem, InputError } from '../errors';
import { findFile, memoryFile, type SourceFile } from '../files/source';
import { readText } from '../files/text';
import { setJsonAt } from '../format/edit-json';
import { isJsonObject, jsonEqual, jsonFileText, stringifyJson, type Json } from '../format/json';
import { indentJson } from '../format/layout-json';
import {
  MANIFEST_PATH,
  ORIGINAL_MANIFEST_PATH,
  sealedManifest,
  SIGNATURE_PATH,
  tableSpecSchema,
} from '../format/manifest';
import { MAPPING_FORMAT, MAPPING_PATH } from '../format/mapping';
import { unreadDeclaration } from '../hidden/declarations';
import type { Inspection } from '../release/context';
import { draftedFiles } from '../release/drafted-files';
import type { Manifest } from '../release/read-manifest';
import { openRelease, type Release } from '../release/release';
import { Datasheet, madeInMemory, type DatasheetOptions } from './datasheet/datasheet';
import { hashedCopies, keepsManifest, unusedPath } from './export';
import { buildManifest, manifestCollides, type WrittenFile } from './export-manifest';
import { DISCARD, type WriteOptions } from './write-files';

const SETTINGS = ['name', 'parent', 'seed', 'tables', 'invariants', 'files', 'description'];
const SUPERSEDED = 'superseded';

export interface Sealing {
  releaseId: string;
  files: number;
  /** To put into the release's folder, in this order. None where the manifest is true already. */
  writes: SourceFile[];
  /** To delete from it afterwards. */
  obsolete: string[];
  /** Against the manifest that was there. */
  added: string[];
  changed: string[];
  removed: string[];
  /** Where a signature that no longer holds is kept. */
  keptSignature: string | undefined;
  /** The tables for which the mapping file overrules what the manifest says. */
  overruled: string[];
}

/** What to write into a release's own folder so that its manifest is true of its files and draft. */
export async function sealRelease(
  { release, sql }: Inspection,
  options: WriteOptions & Pick<DatasheetOptions, 'audit'> = {},
): Promise<Sealing> {
  refuseUnsealable(release);
  const { manifest, opened } = release;
  const files = new Map((await draftedFiles(release)).map((file) => [file.path, file]));
  const hash = (list: SourceFile[]): Promise<WrittenFile[]> =>
    hashedCopies(release, list, DISCARD, options).then(({ written }) => written);
  let listed = await hash([...files.values()]);
  const overruled = overruledTables(release);
  if (manifest && (await keepsManifest(release, listed))) {
    const nothing = {
      writes: [],
      obsolete: [],
      added: [],
      changed: [],
      removed: [],
      keptSignature: undefined,
    };
    return { ...nothing, releaseId: manifest.releaseId ?? '', files: listed.length, overruled };
  }

  const add = async (file: SourceFile): Promise<string> => {
    files.set(file.path, file);
    const at = listed.findIndex(({ path }) => path === file.path);
    listed.splice(at, at < 0 ? 0 : 1, ...(await hash([file])));
    listed.sort((left, right) => compareText(left.path, right.path));
    return file.path;
  };
  const sheet = await Datasheet.of(release, {});
  if (sheet) {
    const made = await sheet.files({ release, sql }, options.audit);
    for (const { path } of sheet.replaced) files.delete(path);
    listed = listed.filter((file) => !sheet.replaces(file));
    for (const file of made) await add(await madeInMemory(file));
  }
  const [original, signature] = [MANIFEST_PATH, SIGNATURE_PATH].map((path) =>
    findFile(opened, path),
  );
  const isOurs = !manifest || isInOurFormat(manifest);
  if (original && manifest && !isOurs && !manifest.native && manifestCollides(manifest)) {
    await add({ ...original, path: unusedPath(files, ORIGINAL_MANIFEST_PATH) });
  }
  let keptSignature: string | undefined;
  if (signature) {
    // Together, the two still show who signed the earlier release.
    const path = unusedPath(files, `${SUPERSEDED}/signed.json`);
    if (original) await add({ ...original, path });
    keptSignature = await add({ ...signature, path: `${path}.sig` });
  }

  const settings = manifest && isOurs ? settingsOf(release, manifest) : {};
  const build = async (): Promise<SourceFile> => {
    const value = await sealedManifest({
      ...(await buildManifest(
        isOurs && !manifest?.native ? { ...release, manifest: null } : release,
        listed,
      )),
      ...settings,
    });
    return memoryFile(MANIFEST_PATH, `${indentJson(stringifyJson(value))}\n`);
  };
  const read = (sealed: SourceFile): Promise<Release> =>
    openRelease({ ...opened, files: [...files.values(), sealed] }, release.tables.warehouse);
  let sealed = await build();
  let after = await read(sealed);
  const mapping = await completedMapping(release, after, isOurs);
  if (mapping) {
    await add(mapping);
    after = await read((sealed = await build()));
  }

  const untouched = new Set(opened.files);
  const writes = [...files.values()].filter((file) => !untouched.has(file));
  return {
    releaseId: after.manifest?.releaseId ?? '',
    files: listed.length,
    writes: [...writes, sealed],
    obsolete: [...(sheet?.replaced ?? []), ...(signature ? [signature] : [])]
      .map(({ path }) => path)
      .filter((path) => !files.has(path)),
    ...differences(isOurs && !manifest?.native ? null : manifest, listed),
    keptSignature,
    overruled,
  };
}

function refuseUnsealable(release: Release): void {
  const { importers, manifest } = release;
  if (importers.length > 0) {
    throw new InputError(
      `${release.name} is converted as it is opened, so a manifest cannot describe its own files. Use \`waybill import\` to write it as a release.`,
    );
  }
  // Such a manifest or mapping may hold settings that would be lost, such as what is hidden.
  const unread = unreadDeclaration({
    ...release,
    problems: release.problems.filter(
      ({ message }) => !/: (rows|bytes|sha256) must be/.test(message),
    ),
  });
  if (unread) throw new InputError(`Nothing was written. ${describeProblem(unread)}.`);
  const tables = manifest?.value.tables ?? {};
  if (manifest?.native && !manifest.owner && !isJsonObject(tables)) {
    throw new InputError(
      `Nothing was written. ${manifest.path}: "tables" must be an object, by name.`,
    );
  }
}

/** One that is written by hand may have only settings, and no `format`. */
function isInOurFormat({ native, owner, path, value }: Manifest): boolean {
  if (native) return owner === undefined;
  const specs = Object.values(isJsonObject(value.tables) ? value.tables : {});
  const isAmong = (names: string[], held: Json): boolean =>
    isJsonObject(held) && Object.keys(held).every((name) => names.includes(name));
  const hasOnlySettings =
    isAmong(SETTINGS, value) &&
    specs.every((spec) => isAmong(Object.keys(tableSpecSchema.shape), spec));
  const isPlain = jsonEqual(value.files ?? [], []) && isJsonObject(value.tables ?? {});
  return path === MANIFEST_PATH && hasOnlySettings && isPlain;
}

/** As they were written, faults and all, so that the checks still point them out. */
function settingsOf(release: Release, { value, native, files }: Manifest): object {
  const specs: Record<string, unknown> = { ...release.mapping.tables };
  for (const [name, stated] of Object.entries(isJsonObject(value.tables) ? value.tables : {})) {
    const inferred = own(release.mapping.tables, name);
    const added = native ? files.length === 0 && { key: inferred?.key } : inferred;
    setOwn(specs, name, isJsonObject(stated) ? { ...added, ...stated } : stated);
  }
  const kept = omit(value, ['format', 'release_id', 'files']);
  return { parent: null, ...kept, tables: specs };
}

function overruledTables({ manifest, saved }: Release): string[] {
  const text = (spec: unknown): string => stringifyJson(spec, { sortKeys: true });
  return Object.entries(manifest?.tables ?? {})
    .filter(([name, spec]) => text(own(saved?.tables, name) ?? spec) !== text(spec))
    .map(([name]) => name);
}

/** A manifest in our format turns inference off, so what only inference found goes in the mapping. */
async function completedMapping(
  before: Release,
  after: Release,
  isOurs: boolean,
): Promise<SourceFile | undefined> {
  const tasksOf = ({ tasks }: Release): string =>
    stringifyJson(
      tasks.map(({ value }) => value),
      { sortKeys: true },
    );
  const needs = {
    manifest: !isOurs,
    tasks: before.mapping.tasks !== undefined && tasksOf(before) !== tasksOf(after),
    episodes: true,
    events: true,
  };
  const parts = (['manifest', 'tasks', 'episodes', 'events'] as const).filter(
    (part) => needs[part] && before.mapping[part] && !before.saved?.[part],
  );
  if (parts.length === 0) return undefined;
  const file = before.files.find(({ path }) => path === MAPPING_PATH);
  let text = file ? await readText(file) : jsonFileText({ format: MAPPING_FORMAT });
  for (const part of parts) text = setJsonAt(text, [part], before.mapping[part]);
  return memoryFile(MAPPING_PATH, `${indentJson(text)}\n`);
}

function differences(
  manifest: Manifest | null,
  listed: readonly WrittenFile[],
): Pick<Sealing, 'added' | 'changed' | 'removed'> {
  const stated = manifest?.files ?? [];
  const digests = new Map(
    stated.flatMap(({ paths, digest }) => paths.map((path) => [path, digest])),
  );
  const paths = (test: (file: WrittenFile) => boolean): string[] =>
    listed.filter(test).map(({ path }) => path);
  return {
    added: paths(({ path }) => !digests.has(path)),
    changed: paths(({ path, sha256 }) => digests.has(path) && !digests.get(path)?.endsWith(sha256)),
    removed: stated.filter((file) => file.paths.length === 0).map(({ name }) => name),
  };
}
