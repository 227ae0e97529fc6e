import type { Bytes } from '../bytes';
import { once } from '../cache';
import { batches, getOrInsert, unique } from '../collections';
import { readAll, type SourceFile } from '../files/source';
import { agentTaskId } from '../format/agent-task-id';
import type { Task } from '../format/task';
import type { Tool } from '../format/tool';
import { typosOf, withTypos, type Typo } from '../format/typos';
import { accessOf, type Inspection } from '../release/context';
import type { Item } from '../release/items';
import type { Release } from '../release/release';
import type { SqlConnection } from '../sql/connection';
import type { TableData } from '../tables/load-table';
import { TableStore, type TableFile } from '../tables/table-store';
import { Warehouse } from '../tables/warehouse';
import { RowFinder, type RowIndex } from './state/row-finder';

const TASKS_PER_TURN = 5_000;

/** Typos are kept under a symbol, which a copy between threads loses. */
type PackedItem<T> = Item<T> & { typos: readonly Typo[] };

/** `number` is its place among the release's files. */
type FileFacts = Pick<SourceFile, 'path' | 'size' | 'encoding'> & { number: number };

type Unsent = 'importers' | 'opened' | 'beside' | 'tasks' | 'handoffs';
type Rebuilt = 'files' | 'tools' | 'tables' | 'task' | 'episodes' | 'withDraft';

interface Description {
  plain: Omit<Release, Unsent | Rebuilt>;
  files: FileFacts[];
  tools: PackedItem<Tool>[];
  tableFiles: (Omit<TableFile, 'file'> & { file: FileFacts })[];
  specs: TableStore['specs'];
}

/** What a thread may ask of the one that has the release open. There is only one database. */
export interface ReleaseHost extends Pick<SqlConnection, 'query' | 'appendText'> {
  describe(): Promise<Description>;
  read(file: number): Promise<Bytes>;
  tasks(ids: readonly string[]): Promise<PackedItem<Task>[]>;
  table(files: number[], declaredColumns: readonly string[]): Promise<TableData>;
  rowIndex(sqlName: string, columnId: string): Promise<RowIndex>;
  /** Begins the names of the tables that one thread makes. */
  namespace(): Promise<string>;
}

export function hostOf(inspection: Inspection): ReleaseHost {
  const { release } = inspection;
  const { warehouse, sql } = accessOf(inspection);
  const files = unique([...release.files, ...release.tables.tableFiles.map(({ file }) => file)]);
  const lent = new Map<string, TableData>();
  const packer = once(() => taskPacker(inspection));
  return {
    query: (statement) => sql.query(statement),
    appendText: (table, rows) => sql.appendText(table, rows),
    describe: () => Promise.resolve(describe(release, files)),
    read: (number) => readAll(known(files[number])),
    tasks: async (ids) => (await packer())(ids),
    namespace: () => Promise.resolve(warehouse.newName()),
    async table(numbers, declaredColumns) {
      const parts = numbers.map((number) => known(files[number]));
      const data = await warehouse.table(parts, declaredColumns);
      lent.set(data.sqlName, data);
      return data;
    },
    async rowIndex(sqlName, columnId) {
      const data = known(lent.get(sqlName));
      const column = known(data.columns.find(({ id }) => id === columnId));
      return (await RowFinder.of(sql, data, column)).index;
    },
  };
}

function known<T>(value: T | undefined): T {
  if (value === undefined) throw new Error('A thread asked for something that it was not told of.');
  return value;
}

function describe(release: Release, files: readonly SourceFile[]): Description {
  const numbers = new Map(files.map((file, number) => [file, number]));
  const factsOf = (file: SourceFile): FileFacts => {
    const { path, size, encoding } = file;
    return { path, size, encoding, number: known(numbers.get(file)) };
  };
  const { name, origin, draft, manifest, mapping, saved, inferred, infersLinks } = release;
  const { invariants, policies, waivers, problems, tables } = release;
  const reading = { name, origin, draft, manifest, mapping, saved, inferred, infersLinks };
  return {
    plain: { ...reading, invariants, policies, waivers, problems },
    files: release.files.map(factsOf),
    tools: release.tools.map(packItem),
    tableFiles: tables.tableFiles.map((one) => ({ ...one, file: factsOf(one.file) })),
    specs: tables.specs,
  };
}

function packItem<T extends object>(item: Item<T>): PackedItem<T> {
  return { ...item, text: '', before: '', renamed: undefined, typos: typosOf(item.value) };
}

function unpackItem<T extends object>({ typos, ...item }: PackedItem<T>): Item<T> {
  return typos.length === 0 ? item : { ...item, value: withTypos(item.value, typos) };
}

/**
 * Packs every task that has one of some ids, since a namesake makes a task untrusted. The release's
 * first comes too, so that a thread can tell whether there are any.
 */
async function taskPacker({
  release: { tasks },
  sql,
}: Inspection): Promise<(ids: readonly string[]) => PackedItem<Task>[]> {
  const byId = new Map<string, Item<Task>[]>();
  for (const some of batches(tasks, TASKS_PER_TURN)) {
    // Shelved tasks that were parsed can be let go only between turns.
    await sql.turn?.();
    for (const task of some)
      getOrInsert(byId, agentTaskId(task.value.task_id), () => []).push(task);
  }
  return (ids) => {
    const named = ids.flatMap((id) => byId.get(agentTaskId(id)) ?? []);
    return unique([...tasks.slice(0, 1), ...named]).map(packItem);
  };
}

/** Gives the host's release as far as judging episodes needs it: with only some tasks, and no log. */
type Replica = (taskIds: readonly string[]) => Promise<Inspection>;

export async function replicaOf(host: ReleaseHost): Promise<Replica> {
  const { plain, files, tools, tableFiles, specs } = await host.describe();
  const sql: SqlConnection = {
    query: (statement) => host.query(statement),
    appendText: (table, rows) => host.appendText(table, rows),
    loadParquet: () => notHere('load a table'),
    turn: () => Promise.resolve(),
  };
  RowFinder.borrow(sql, ({ sqlName }, { id }) => host.rowIndex(sqlName, id));
  const byNumber = new Map<number, HostsFile>();
  const fileOf = (facts: FileFacts): HostsFile =>
    getOrInsert(byNumber, facts.number, () => hostsFile(host, facts));
  const warehouse = new HostsWarehouse(sql, host, await host.namespace());
  const parts = tableFiles.map((one) => ({ ...one, file: fileOf(one.file) }));
  const whole = {
    ...plain,
    importers: [],
    opened: { name: plain.name, files: [], skipped: [] },
    beside: [],
    handoffs: [],
    files: files.map(fileOf),
    tools: tools.map(unpackItem),
    tables: new TableStore(warehouse, parts, specs),
    episodes: () => notHere('read the log'),
    withDraft: () => notHere('read a draft'),
  };
  return async (taskIds) => {
    const tasks = (await host.tasks(unique(taskIds))).map(unpackItem);
    const byId = new Map(tasks.toReversed().map((task) => [agentTaskId(task.value.task_id), task]));
    const task: Release['task'] = (id) => byId.get(agentTaskId(id));
    // A literal that begins with a spread has a new shape each time, which undoes V8's optimising.
    return { sql, release: { tasks, task, ...whole } };
  };
}

function notHere(deed: string): Promise<never> {
  return Promise.reject(new Error(`A worker thread cannot ${deed}.`));
}

type HostsFile = SourceFile & FileFacts;

function hostsFile(host: ReleaseHost, facts: FileFacts): HostsFile {
  return {
    ...facts,
    async *chunks() {
      yield await host.read(facts.number);
    },
    slice: async (start, end) => (await host.read(facts.number)).subarray(start, end),
  };
}

/** Its tables are those that the host has loaded. */
class HostsWarehouse extends Warehouse {
  constructor(
    sql: SqlConnection,
    private readonly lender: ReleaseHost,
    override readonly namespace: string,
  ) {
    super(sql);
  }

  override table(
    files: readonly HostsFile[],
    declared: readonly string[] = [],
  ): Promise<TableData> {
    const numbers = files.map(({ number }) => number);
    return this.cache.memoize(['table', numbers, declared], () =>
      this.lender.table(numbers, declared),
    );
  }
}
