import type { SkippedFile } from '@/lib/core/files/source';

/** What the user dropped, picked or served, in a form that can be stored or sent to a worker. */
export interface GivenFiles {
  name: string;
  files: { path: string; blob: Blob }[];
  skipped: readonly SkippedFile[];
}

export const LOOSE_FILES = 'Loose files';

export function totalBytes({ files }: GivenFiles): number {
  return files.reduce((total, { blob }) => total + blob.size, 0);
}

/** A picked folder's name is the first part of every path. */
export function chosenName({ name, files }: GivenFiles): string {
  const [only, ...others] = new Set(files.map(({ path }) => path.split('/')[0]));
  return name === LOOSE_FILES && others.length === 0 ? (only ?? name) : name;
}
