import { InputError } from '@/lib/core/errors';
import { blobFile, readAll, type FileSource, type SourceFile } from '@/lib/core/files/source';
import type { GivenFiles } from '../given-files';

const CHANGED =
  'it was changed, moved or deleted after it was opened. Open the release again; your draft is kept';

export function sourceOf({ name, files, skipped }: GivenFiles): FileSource {
  return { name, skipped, files: files.map(({ path, blob }) => pickedFile(path, blob)) };
}

export async function givenFilesOf({ name, files, skipped }: FileSource): Promise<GivenFiles> {
  const blobs = files.map(async (file) => ({
    path: file.path,
    blob: new Blob([await readAll(file)]),
  }));
  return { name, skipped, files: await Promise.all(blobs) };
}

/** The browser refuses to read a picked file once it differs on disk, but says only "network error". */
function pickedFile(path: string, blob: Blob): SourceFile {
  const file = blobFile(path, blob);
  return {
    ...file,
    slice: (start, end) =>
      file.slice(start, end).catch(() => Promise.reject(new InputError(CHANGED))),
    async *chunks() {
      try {
        yield* file.chunks();
      } catch {
        throw new InputError(CHANGED);
      }
    },
  };
}
