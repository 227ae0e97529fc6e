import type { SkippedFile } from '@/lib/core/files/source';

/** What the user dropped, picked or served, in a form that can be stored or sent to a worker. */
export interface GivenFiles {
  name: string;
  files: { path: string; blob: Blob }[];
  skipped: readonly SkippedFile[];
}

export function totalBytes({ files }: GivenFiles): number {
  return files.reduce((total, { blob }) => total + blob.size, 0);
}
