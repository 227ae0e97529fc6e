import { createSHA256 } from 'hash-wasm';
import { stringify as stringifyYaml } from 'yaml';
import { utf8, type Bytes } from '../../bytes';
import { compareText } from '../../collections';
import { writeHashed } from '../../files/hashing';
import { memoryFile } from '../../files/source';
import type { FileSink } from '../../files/zip';
import { jsonFileText, type JsonObject } from '../../format/json';
import {
  FIRST_SCHEMA_VERSION,
  MANIFEST_PATH,
  sealedManifest,
  type FileKind,
} from '../../format/manifest';
import { BASE_SNAPSHOT } from '../../format/task';
import type { PolicyDefinition, GeneratedRow, TableDefinition } from '../domain';
import { formatOf } from '../plan/conflicts';
import type { Plan } from '../plan/plan';
import { TableEncoder, valuesOf } from './table-bytes';

const NEWLINE = 10;
/** Its version moves whenever the same spec would give other bytes. */
const GENERATOR = { name: 'waybill', version: 2 };

type Chunks = Iterable<Bytes> | AsyncIterable<Bytes>;
type Listed = JsonObject & { path: string };

/** Streams a release's files to a sink, and ends with a manifest of what passed through. */
export class ReleaseWriter {
  private readonly files: Listed[] = [];
  private readonly tables: JsonObject = {};

  constructor(
    private readonly plan: Plan,
    private readonly sink: FileSink,
  ) {}

  table(table: TableDefinition, rows: readonly GeneratedRow[]): Promise<void> {
    const encoder = new TableEncoder(formatOf(table, this.plan.spec), table);
    const pieces = [...encoder.add(valuesOf(table, rows)), ...encoder.finish()];
    return this.tableFile(table, encoder.rows, pieces);
  }

  async tableFile(table: TableDefinition, count: number, chunks: Chunks): Promise<void> {
    const { name, key, version, links, hidden, columns } = table;
    const format = formatOf(table, this.plan.spec);
    const path = this.pathIn('state', `${name}.${format}`);
    const role = { kind: 'table', table: name, snapshot: BASE_SNAPSHOT } as const;
    await this.write(path, role, chunks, () => count);
    this.tables[name] = {
      key,
      ...(version && { version }),
      ...(links && { links }),
      ...(hidden && { hidden }),
      ...(count === 0 && format === 'jsonl' && { columns: Object.keys(columns) }),
    };
  }

  async rules(policies: readonly PolicyDefinition[]): Promise<void> {
    await this.text('tools.json', 'tools', jsonFileText(this.plan.domain.tools));
    for (const { body, ...front } of policies) {
      const text = `---\n${stringifyYaml(front)}---\n\n# ${front.title}\n\n${body.trim()}\n`;
      await this.text(this.pathIn('policies', `${front.id}.md`), 'policy', text);
    }
  }

  text(path: string, kind: FileKind, text: string): Promise<void> {
    return this.write(path, { kind }, [utf8(text)]);
  }

  /** A JSONL file, without blank lines. */
  lines(path: string, kind: FileKind, chunks: Chunks): Promise<void> {
    let count = 0;
    async function* counted(): AsyncGenerator<Bytes> {
      for await (const chunk of chunks) {
        for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
          count += 1;
        }
        yield chunk;
      }
    }
    return this.write(path, { kind }, counted(), () => count);
  }

  /** Returns the release's id. */
  async finish(): Promise<string> {
    const { name, seed, domain } = this.plan;
    const manifest = await sealedManifest({
      name,
      parent: null,
      seed,
      generator: GENERATOR,
      files: this.files.sort((left, right) => compareText(left.path, right.path)),
      tables: this.tables,
      invariants: domain.invariants.map(({ id, description = '', sql }) => ({
        id,
        description,
        sql,
      })),
    });
    const text = jsonFileText(manifest);
    await this.sink.write(MANIFEST_PATH, memoryFile(MANIFEST_PATH, text).chunks());
    return manifest.release_id;
  }

  private pathIn(folder: string, name: string): string {
    return this.plan.spec.layout?.folders === false ? name : `${folder}/${name}`;
  }

  private async write(
    path: string,
    role: JsonObject & { kind: FileKind },
    chunks: Chunks,
    rows?: () => number,
  ): Promise<void> {
    const hashed = await writeHashed(this.sink, path, chunks, await createSHA256());
    this.files.push({
      path,
      ...role,
      schema_version: FIRST_SCHEMA_VERSION,
      ...(rows && { rows: rows() }),
      ...hashed,
    });
  }
}
