import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { copyFile, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { jsonFileText } from '../lib/core/format/json';
import { sealedManifest } from '../lib/core/format/manifest';
import { quoteName, quoteText } from '../lib/core/sql/quote';
import { withNative } from './terminal/native';

export const COPIES = 10;
/** The start of a customer's, a task's or an episode's id. Those of shared rows and of new ones are shorter. */
const ID = '([A-Z]-)(\\d{3})';

interface Listed {
  path: string;
  rows?: number;
}

/** With the number of its copy before each id's own. */
export function renumbered(text: string, copy: number): string {
  return text.replace(
    new RegExp(ID, 'g'),
    (_, kind: string, digits: string) => kind + String(copy) + digits,
  );
}

async function* copiedLines(path: string): AsyncGenerator<string> {
  for (let copy = 0; copy < COPIES; copy += 1) {
    let rest = '';
    for await (const chunk of createReadStream(path, {
      encoding: 'latin1',
      highWaterMark: 2 ** 20,
    })) {
      const text = rest + (chunk as string);
      const end = text.lastIndexOf('\n') + 1;
      rest = text.slice(end);
      yield renumbered(text.slice(0, end), copy);
    }
  }
}

/** Gives the number of its rows. Those of a shared table come out alike in every copy, and are kept once. */
function copyTable(from: string, to: string): Promise<number> {
  return withNative(async (query) => {
    const columns = await query(`DESCRIBE FROM ${quoteText(from)}`);
    const texts = columns.flatMap(([name = '', type]) =>
      type === 'VARCHAR' ? quoteName(name) : [],
    );
    const [[own] = []] = await query(
      `SELECT bool_or(regexp_matches(${texts[0] ?? "''"}, '${ID}')) FROM ${quoteText(from)}`,
    );
    const copies = Array.from({ length: own === 'true' ? COPIES : 1 }, (_, copy) => {
      const changed = texts.map(
        (name) => `regexp_replace(${name}, '${ID}', '\\1${copy}\\2', 'g') AS ${name}`,
      );
      return `SELECT * REPLACE (${changed.join(', ')}) FROM ${quoteText(from)}`;
    });
    const [[rows] = []] = await query(`COPY (${copies.join(' UNION ALL ')}) TO ${quoteText(to)}`);
    return Number(rows);
  });
}

async function copied(file: Listed, from: string, to: string): Promise<object> {
  let { rows } = file;
  await mkdir(dirname(to), { recursive: true });
  if (from.endsWith('.parquet')) rows = await copyTable(from, to);
  else if (rows !== undefined && from.endsWith('.jsonl')) {
    await pipeline(copiedLines(from), createWriteStream(to, 'latin1'));
    rows *= COPIES;
  } else await copyFile(from, to);
  const hash = createHash('sha256');
  await pipeline(createReadStream(to), hash);
  return { ...file, rows, bytes: (await stat(to)).size, sha256: hash.digest('hex') };
}

/** Lays a release ten times end to end, each with ids of its own. Generating as much would take hours. */
export async function writeTenfold(source: string, folder: string): Promise<void> {
  const manifest = JSON.parse(await readFile(join(source, 'manifest.json'), 'utf8')) as {
    files: Listed[];
  };
  const part = `${folder}.part`;
  await rm(part, { recursive: true, force: true });
  const files = [];
  for (const file of manifest.files)
    files.push(await copied(file, join(source, file.path), join(part, file.path)));
  await writeFile(
    join(part, 'manifest.json'),
    jsonFileText(await sealedManifest({ ...manifest, files })),
  );
  await rename(part, folder);
}
