import { createWriteStream, existsSync, realpathSync, rmSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rmdir } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Bytes } from '../core/bytes';
import { InputError } from '../core/errors';
import { isZip, zipSink, type FileSink } from '../core/files/zip';
import { exportRelease, type ExportOptions, type ExportResult } from '../core/release/export';
import type { Release } from '../core/release/release';
import { explainSystemError } from './system-error';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export interface DiskExportOptions extends ExportOptions {
  /** Where the release was read from. Nothing is written over it, or into it. */
  source?: string;
}

/** Writes a folder, or a zip if `out` ends in `.zip`. It appears whole, by one rename, or not at all. */
export async function exportToDisk(
  release: Release,
  out: string,
  options: DiskExportOptions = {},
): Promise<ExportResult> {
  const target = resolve(out);
  await refuseOverwrite(out, target, options.source);

  let staging: string | undefined;
  const cleanUp = (): void => {
    if (staging !== undefined) rmSync(staging, { recursive: true, force: true });
  };
  const stop = (signal: NodeJS.Signals): void => {
    cleanUp();
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    await mkdir(dirname(target), { recursive: true });
    staging = await mkdtemp(join(dirname(target), `.${basename(target)}.partial-`));
    const staged = join(staging, 'release');
    const result = isZip(target)
      ? await writeZip(release, staged, options)
      : await exportRelease(release, folderSink(staged), options);
    if (existsSync(target)) await rmdir(target);
    await rename(staged, target);
    return result;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`Cannot write ${out}: ${explainSystemError(error)}.`);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    cleanUp();
  }
}

async function refuseOverwrite(
  out: string,
  target: string,
  source: string | undefined,
): Promise<void> {
  if (
    source !== undefined &&
    (realPath(target) + sep).startsWith(realPath(resolve(source)) + sep)
  ) {
    throw new InputError(
      `Cannot write ${out}: it is inside the release being read. Choose another place.`,
    );
  }
  if (!existsSync(target)) return;
  const entries = await readdir(target).catch(() => undefined);
  if (entries?.length !== 0 || isZip(target)) {
    throw new InputError(
      `Cannot write ${out}: it already exists. Remove it, or choose another name.`,
    );
  }
}

/** Follows links in as much of the path as exists. */
function realPath(path: string): string {
  if (existsSync(path) || dirname(path) === path) return realpathSync(path);
  return join(realPath(dirname(path)), basename(path));
}

function folderSink(root: string): FileSink {
  return {
    async write(path, chunks) {
      const location = join(root, path);
      await mkdir(dirname(location), { recursive: true });
      // `wx`: on a disk that ignores case, two names must not silently become one file.
      await pipeline(chunks, createWriteStream(location, { flags: 'wx' }));
    },
  };
}

async function writeZip(
  release: Release,
  path: string,
  options: ExportOptions,
): Promise<ExportResult> {
  const sink = zipSink(Writable.toWeb(createWriteStream(path)) as WritableStream<Bytes>);
  const result = await exportRelease(release, sink, options);
  await sink.close();
  return result;
}
