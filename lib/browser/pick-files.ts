import { InputError } from '@/lib/core/errors';
import { debrisIn, refuseTooManyFiles } from '@/lib/core/files/locate';
import type { SkippedFile } from '@/lib/core/files/source';
import { LOOSE_FILES, type GivenFiles } from './given-files';

function given(files: GivenFiles['files'], skipped: SkippedFile[] = []): GivenFiles {
  const [first] = files;
  if (!first) throw new InputError('There are no files in what you chose.');
  return { name: files.length === 1 ? first.path : LOOSE_FILES, files, skipped };
}

export function pickedFiles(files: readonly File[]): GivenFiles {
  return given(files.map((file) => ({ path: file.webkitRelativePath || file.name, blob: file })));
}

/** Call it within the drop event: the browser empties `transfer` as soon as the event ends. */
export async function droppedFiles(transfer: DataTransfer): Promise<GivenFiles> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return pickedFiles([...transfer.files]);

  const files: GivenFiles['files'] = [];
  const skipped: SkippedFile[] = [];
  const visit = async (entry: FileSystemEntry, path: string): Promise<void> => {
    refuseTooManyFiles('What you dropped', files.length);
    if (debrisIn(path)) {
      skipped.push({ path, reason: 'it is a system file', debris: true });
    } else if (entry.isDirectory) {
      for (const child of await childrenOf(entry as FileSystemDirectoryEntry)) {
        await visit(child, `${path}/${child.name}`);
      }
    } else {
      await fileOf(entry as FileSystemFileEntry).then(
        (blob) => files.push({ path, blob }),
        () => skipped.push({ path, reason: 'the browser could not read it', debris: false }),
      );
    }
  };
  for (const entry of entries) await visit(entry, entry.name);
  return given(files, skipped);
}

/** Chromium lists a folder 100 entries at a time. */
async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return children;
    children.push(...batch);
  }
}

function fileOf(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}
