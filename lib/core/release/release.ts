import { once } from '../cache';
import { compareText, setOwn, unique } from '../collections';
import type { Draft } from '../draft/draft';
import { editedFile, emptyEntryFile } from '../draft/draft-files';
import { draftedInvariants, editedTables } from '../draft/manifest-draft';
import { writesAsOpened, writesAsRenamed } from '../draft/tool-writes';
import { InputError, type Problem } from '../errors';
import { unreadable } from '../files/entries';
import { adviceOnFormats, locateRelease } from '../files/locate';
import { findFile, type FileSource, type SourceFile } from '../files/source';
import { readJson, readText } from '../files/text';
import { agentTaskId } from '../format/agent-task-id';
import { MANIFEST_PATH, SIGNATURE_PATH, type Invariant } from '../format/manifest';
import { MAPPING_PATH, parseMapping, type Mapping, type MappingFile } from '../format/mapping';
import type { Task } from '../format/task';
import type { Importer } from '../import/importer';
import { noteEncodings, statedRoles, withEncodings } from '../mapping/encodings';
import { defaultRole } from '../mapping/infer-files';
import { fittedTo } from '../mapping/renames';
import { filesOfKind, resolveMapping } from '../mapping/resolve';
import type { TableStore } from '../tables/table-store';
import type { Warehouse } from '../tables/warehouse';
import { readContent, type Content } from './content';
import { renamedFiles } from './drafted-files';
import { EpisodeLog, type FirstReader, type LogFiles } from './episode-log';
import {
  declaredTables,
  fittedToImport,
  importFiles,
  mappedPaths,
  type Imported,
} from './imported';
import type { Item } from './items';
import { readDeclaredContent } from './loose-tasks';
import { readManifest, type Manifest } from './read-manifest';
import { mappingTypos, typoProblems } from './typo-problems';
import { statedKeys, tablesAmong } from './tables-among';

export type Origin = 'waybill' | 'other' | 'imported';
export type Progress = (label: string, fraction?: number) => void;

/** One reading of a release: its files with a draft applied. It never changes once made. */
export interface Release extends Content {
  name: string;
  origin: Origin;
  /** Those that converted it on opening. */
  importers: readonly Importer[];
  /** The files as opened (if imported, as converted), with the manifest and its signature. */
  opened: FileSource;
  /** The files to read, after the draft's whole-file edits. Entry edits are in `draft`. */
  files: readonly SourceFile[];
  /** Episodes, events and notes that are read with its own, and are no part of it. */
  beside: readonly SourceFile[];
  draft: Draft;
  manifest: Manifest | null;
  mapping: Mapping;
  /** The mapping as its file has it, without what is inferred. */
  saved: Mapping | undefined;
  /** The parts of the mapping that nobody declared or confirmed. */
  inferred: (keyof Mapping)[];
  /** Some table's links were left to inference. A database declares its own. */
  infersLinks: boolean;
  invariants: Invariant[];
  tables: TableStore;
  /** The first task with that id, or that agents know by it. */
  task(id: string): Item<Task> | undefined;
  /** Loads the events when first called. */
  episodes(firstReader?: FirstReader): Promise<EpisodeLog>;
  /** The same files read with another draft. What is already loaded is not loaded again. */
  withDraft(draft: Draft): Promise<Release>;
  /** From the parts read so far. Tables and episodes have their own. */
  problems: Problem[];
}

interface ReadOptions {
  /** Leaves out tasks and handoff notes, which in a large release take the longest. */
  withoutTasks?: boolean;
  beside?: readonly SourceFile[];
}

const TASK_KINDS = ['tasks', 'handoffs'] as const;

/** Reads one set of files, again and again as its draft changes, loading each part only once. */
export class ReleaseReader {
  private constructor(
    readonly source: FileSource,
    private readonly from: Importer | undefined,
    private readonly warehouse: Warehouse,
    private readonly progress: Progress,
  ) {}

  static async open(
    given: FileSource,
    warehouse: Warehouse,
    progress: Progress = () => undefined,
    from?: Importer,
  ): Promise<ReleaseReader> {
    progress('Finding the release');
    const source = await locateRelease(given);
    return new ReleaseReader(source, from, warehouse, progress);
  }

  async read(given: Draft = [], { withoutTasks, beside = [] }: ReadOptions = {}): Promise<Release> {
    const problems: Problem[] = [];
    const report = (problem: Problem): void => void problems.push(problem);

    const written = await readSavedMapping(await this.applyFileEdits(this.source, given), report);
    const saved = written && statedRoles(written);
    const source = withEncodings(this.warehouse, this.source, written);
    const converted = await this.convert(source, saved, given);
    const draft = fittedToImport(given, converted);
    converted?.problems.forEach((problem) => report(problem));
    const opened = converted ? withEncodings(this.warehouse, converted.source, written) : source;
    const manifest = await readManifest(opened, saved, report);
    const files = (await this.applyFileEdits(opened, draft)).filter(
      ({ path }) => path !== MANIFEST_PATH && path !== SIGNATURE_PATH,
    );
    const origin =
      converted && !converted.isMixed ? 'imported' : manifest?.native ? 'waybill' : 'other';
    const isUnsealed = origin === 'waybill' && manifest?.files.length === 0;

    this.progress(
      origin === 'waybill' ? 'Reading the manifest' : 'Inferring keys, links and fields',
    );
    const { mapping, tables, inferred, infersLinks, notes } = await resolveMapping(this.warehouse, {
      files,
      declared: origin === 'other' ? undefined : { roles: manifest?.roles ?? new Map() },
      isUnsealed,
      listedAsOther: new Set(
        manifest?.files.flatMap(({ entry, paths }) => (entry.kind === 'other' ? paths : [])),
      ),
      originals: converted?.originals,
      carried: converted?.carried,
      declaredTables: declaredTables(converted, manifest),
      linked: Object.entries(converted?.tables ?? {}).flatMap(([name, { links }]) =>
        links ? name : [],
      ),
      editedTables: editedTables(draft),
      linksUndeclared: origin !== 'waybill',
      saved,
    });
    problems.push(...notes);
    for (const { path, pathProblem } of manifest ? [] : files) {
      if (pathProblem !== undefined)
        report({ code: 'file.note', file: path, message: pathProblem });
    }
    followDraft(mapping, draft);
    noteEncodings(mapping, written);
    if (manifest && !manifest.native) {
      mapping.manifest = manifest.mapping;
      if (!saved?.manifest) inferred.push('manifest');
    }

    this.progress('Reading tasks and policies');
    const left = withoutTasks
      ? TASK_KINDS.flatMap((kind) => filesOfKind(files, mapping, kind))
      : [];
    const roles = Object.fromEntries(beside.map(({ path }) => [path, defaultRole(path)]));
    const whole = {
      files: [...files, ...beside],
      mapping: beside.length > 0 ? { ...mapping, files: { ...mapping.files, ...roles } } : mapping,
      draft,
    };
    const inputs = { ...whole, files: whole.files.filter((file) => !left.includes(file)) };
    const declared =
      origin === 'waybill' ? await readDeclaredContent(tables, inputs, isUnsealed) : undefined;
    const content = declared?.content ?? (await readContent(this.warehouse, inputs, report));
    declared?.problems.forEach((problem) => report(problem));
    if (declared?.tasks && !mapping.tasks) {
      mapping.tasks = whole.mapping.tasks = declared.tasks;
      inferred.push('tasks');
    }
    if (content.tools.some(({ value }) => value.writes_inferred)) inferred.push('tools');
    refuseEmpty(this.source, mapping, manifest, problems);

    const tasksById = new Map(
      content.tasks.toReversed().map((task) => [agentTaskId(task.value.task_id), task]),
    );
    return {
      ...content,
      name: manifest?.name ?? this.source.name,
      origin,
      importers: converted?.importers ?? [],
      opened,
      files,
      beside,
      draft,
      manifest,
      mapping,
      saved,
      inferred,
      infersLinks,
      invariants: draftedInvariants(
        [...(manifest?.invariants ?? []), ...(converted?.invariants ?? [])],
        draft,
      ),
      tables,
      task: (id) => tasksById.get(agentTaskId(id)),
      episodes: once(async (firstReader?: FirstReader) => {
        const logs = await renamedLogs({ ...whole, tables });
        const source = {
          files: logs,
          mapping: whole.mapping,
          statedRows: statedRows(manifest, draft),
        };
        return this.loadEpisodes(source, beside[0], firstReader);
      }),
      withDraft: (other) => this.read(other, { beside }),
      problems,
    };
  }

  private convert(
    source: FileSource,
    saved: Mapping | undefined,
    draft: Draft,
  ): Promise<Imported | undefined> {
    const mapped = mappedPaths(source, saved);
    const writes = writesAsOpened(saved?.tools?.writes ?? {}, draft);
    const keys = mapped.length > 0 ? statedKeys(saved) : {};
    return this.warehouse.cache.memoize(
      ['import', this.warehouse.identify(source.files), writes, mapped, keys],
      () =>
        importFiles(source, {
          from: this.from,
          mapped,
          writes,
          onProgress: this.progress,
          stash: this.warehouse.stash,
          tablesAmong: (files, report) => tablesAmong(this.warehouse, files, saved, report),
        }),
    );
  }

  private async applyFileEdits(source: FileSource, draft: Draft): Promise<SourceFile[]> {
    const files = new Map(source.files.map((file) => [file.path, file]));
    for (const edit of draft) {
      if (edit.kind !== 'entry' && edit.kind !== 'file') continue;
      const { path, text } = edit;
      if (edit.kind === 'entry') {
        const empty = this.warehouse.cache.memoize(['empty', path], () => emptyEntryFile(path));
        if (!files.has(path)) files.set(path, empty);
      } else if (text === null) {
        files.delete(path);
      } else {
        const model = edit.movedFrom ?? path;
        const original = findFile(source, model);
        const cacheKey = ['edit', path, model, original?.encoding, text];
        files.set(
          path,
          await this.warehouse.cache.memoize(cacheKey, () => editedFile(path, text, original)),
        );
      }
    }
    return [...files.values()].sort((left, right) => compareText(left.path, right.path));
  }

  private loadEpisodes(
    source: LogFiles,
    passing: SourceFile | undefined,
    firstReader: FirstReader | undefined,
  ): Promise<EpisodeLog> {
    const { warehouse } = this;
    const { files, mapping } = source;
    const [episodes, events] = [
      filesOfKind(files, mapping, 'episodes'),
      filesOfKind(files, mapping, 'events'),
    ];
    const reading = [mapping.episodes, mapping.events, mapping.events && mapping.tables];
    return warehouse.load(
      ['log', warehouse.identify(episodes), warehouse.identify(events), reading],
      (sql, sqlName) =>
        EpisodeLog.load(sql, sqlName, source, { hire: warehouse.hire, firstReader }),
      // A recording that grows gives a new log each time, which must go when its files do.
      passing && warehouse.cache.scope(passing),
    );
  }
}

export async function openRelease(
  source: FileSource,
  warehouse: Warehouse,
  draft: Draft = [],
): Promise<Release> {
  return (await ReleaseReader.open(source, warehouse)).read(draft);
}

/** What the mapping cannot know from the files: a new file's kind, and a tool's new name. */
function followDraft(mapping: Mapping, draft: Draft): void {
  for (const edit of draft) {
    if (edit.kind === 'file' && edit.role) setOwn(mapping.files, edit.path, { kind: edit.role });
  }
  mapping.tools &&= { writes: writesAsRenamed(mapping.tools.writes, draft) };
}

/** By path, for the files that the draft leaves as the manifest describes them. */
function statedRows(manifest: Manifest | null, draft: Draft): Map<string, number> {
  const edited = new Set(draft.flatMap((edit) => ('path' in edit ? edit.path : [])));
  return new Map(
    (manifest?.files ?? []).flatMap(({ paths: [path, ...others], rows }) =>
      path === undefined || rows === undefined || others.length > 0 || edited.has(path)
        ? []
        : [[path, rows]],
    ),
  );
}

function renamedLogs(release: Parameters<typeof renamedFiles>[0]): Promise<SourceFile[]> {
  const { files, mapping } = release;
  const kinds = ['episodes', 'events'] as const;
  return renamedFiles(
    release,
    kinds.flatMap((kind) => filesOfKind(files, mapping, kind)),
  );
}

async function readSavedMapping(
  files: readonly SourceFile[],
  report: (problem: Problem) => void,
): Promise<MappingFile | undefined> {
  const file = files.find(({ path }) => path === MAPPING_PATH);
  if (!file) return undefined;
  try {
    const value = await readJson(file);
    const typos = mappingTypos(value);
    const text = typos.length > 0 ? await readText(file) : '';
    typoProblems(MAPPING_PATH, text, typos).forEach((problem) => report(problem));
    return fittedTo(
      parseMapping(value),
      files.map(({ path }) => path),
    );
  } catch (error) {
    report(unreadable(MAPPING_PATH, error));
    return undefined;
  }
}

function refuseEmpty(
  source: FileSource,
  mapping: Mapping,
  manifest: Manifest | null,
  problems: Problem[],
): void {
  const kinds = unique(Object.values(mapping.files).map(({ kind }) => kind));
  const usable = kinds.some((kind) => ['table', 'tasks', 'events', 'episodes'].includes(kind));
  if (usable || manifest || problems.length > 0 || Object.hasOwn(mapping.files, MAPPING_PATH))
    return;
  const refused = source.skipped.filter(({ debris }) => !debris);
  throw new InputError(
    `${source.name} holds no tables or tasks. A release needs at least one table ` +
      `(Parquet, JSONL or CSV), a tasks file, or runs in a format that is imported.` +
      refused.map(({ path, reason }) => ` ${path} was refused: ${reason}.`).join('') +
      adviceOnFormats(filesOfKind(source.files, mapping, 'unread')),
  );
}
