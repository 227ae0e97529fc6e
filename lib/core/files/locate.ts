import { compareText } from '../collections';
import { InputError } from '../errors';
import { MAX_FILES } from '../limits';
import { otherFormatOf } from './other-formats';
import type { FileSource, SkippedFile, SourceFile } from './source';
import { isZip, readZip } from './zip';

const DEBRIS = /(?:^|\/)(?:__MACOSX|\.git|\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)(?=\/|$)/i;
/** A release that holds only this folder is not wrapped in it. */
const PART_OF_LAYOUT = /^(state|policies)$|=|\.parquet$/i;

/** The file or folder of debris that a path lies in, if any. */
export function debrisIn(path: string): string | undefined {
  const match = DEBRIS.exec(path);
  return match ? path.slice(0, match.index + match[0].length) : undefined;
}

/** Why a path from a zip or a manifest may not be used, if it may not. */
export function unsafePathReason(path: string): string | undefined {
  if (/^([/\\]|[a-z]:[/\\])/i.test(path)) return 'it is an absolute path';
  if (path.split(/[/\\]/).includes('..')) return 'it leads outside the release';
  if (path === '' || path.includes('\0')) return 'it is not a usable file name';
  return undefined;
}

export function tidyPath(path: string): string {
  return path
    .split(/[/\\]/)
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

export function refuseTooManyFiles(name: string, count: number): void {
  if (count > MAX_FILES) {
    throw new InputError(`${name} has more than ${MAX_FILES} files, the limit for a release.`);
  }
}

/** What to do with the first file that may hold a release in a form that is not read. */
export function adviceOnFormats(unread: readonly SourceFile[]): string {
  const path = (unread.find((file) => otherFormatOf(file.path)) ?? unread[0])?.path;
  if (path === undefined) return '';
  const advice = otherFormatOf(path)?.advice ?? 'Write one list to a file, with one record a line';
  return ` ${path} is not read. ${advice}.`;
}

/** Finds the release in what the user gave: unzips, sets debris aside, and unwraps folders. */
export async function locateRelease(given: FileSource): Promise<FileSource> {
  let source = screen(given);
  const [only, ...others] = source.files;
  if (only && others.length === 0 && isZip(only.path)) source = screen(await readZip(only));
  return unwrap(source);
}

function screen(source: FileSource): FileSource {
  refuseTooManyFiles(source.name, source.files.length);
  const skipped = new Map<string, SkippedFile>(source.skipped.map((file) => [file.path, file]));
  const files = new Map<string, SourceFile>();

  for (const file of source.files) {
    const path = tidyPath(file.path);
    const unsafe = unsafePathReason(file.path);
    const debris = debrisIn(path);
    if (unsafe) {
      skipped.set(file.path, { path: file.path, reason: unsafe, debris: false });
    } else if (debris) {
      skipped.set(debris, { path: debris, reason: 'it is a system file', debris: true });
    } else if (files.delete(path) || skipped.has(path)) {
      // Neither copy is read: two tools could each pick a different one.
      skipped.set(path, { path, reason: 'its name appears more than once', debris: false });
    } else {
      files.set(path, { ...file, path });
    }
  }
  const sorted = [...files.values()].sort((left, right) => compareText(left.path, right.path));
  return { name: source.name, files: sorted, skipped: [...skipped.values()] };
}

function unwrap(source: FileSource): FileSource {
  const folder = source.files[0]?.path.split('/')[0];
  if (folder === undefined || PART_OF_LAYOUT.test(folder)) return source;
  const prefix = `${folder}/`;
  if (!source.files.every(({ path }) => path.startsWith(prefix))) return source;

  const inside = <T extends { path: string }>(file: T): T =>
    file.path.startsWith(prefix) ? { ...file, path: file.path.slice(prefix.length) } : file;
  return unwrap({
    name: folder,
    files: source.files.map(inside),
    skipped: source.skipped.map(inside),
  });
}
