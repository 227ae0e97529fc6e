import { InputError } from '@/lib/core/errors';
import { MANIFEST_PATH } from '@/lib/core/format/manifest';

interface FolderPicker {
  showDirectoryPicker?: (options: { mode: 'readwrite' }) => Promise<FileSystemDirectoryHandle>;
}

export function canSaveInFolder(): boolean {
  return (globalThis as FolderPicker).showDirectoryPicker !== undefined;
}

/**
 * Asks for a folder, and has `write` fill a new file there. A folder is asked for, and not a file,
 * because a browser empties the chosen file at once, and that could be the release being read.
 */
export async function saveInFolder<T>(
  name: string,
  write: (file: FileSystemFileHandle) => Promise<T>,
): Promise<{ path: string; result: T } | undefined> {
  const folder = await pickFolder();
  if (!folder) return undefined;
  const taken = new Set<string>();
  for await (const entry of folder.keys()) taken.add(entry.toLowerCase());
  if (taken.has(MANIFEST_PATH))
    throw new InputError(`${folder.name} is a release itself. Choose a folder outside it.`);

  let unused = name;
  for (let number = 2; taken.has(unused.toLowerCase()); number += 1)
    unused = name.replace(/\.\w+$/, `-${number}$&`);
  const file = await folder.getFileHandle(unused, { create: true });
  try {
    return { path: `${folder.name}/${unused}`, result: await write(file) };
  } catch (error) {
    await folder.removeEntry(unused).catch(() => undefined);
    throw error;
  }
}

async function pickFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  try {
    return await (globalThis as FolderPicker).showDirectoryPicker?.({ mode: 'readwrite' });
  } catch (error) {
    if (error instanceof Error && error.name === 'AbortError') return undefined;
    throw error;
  }
}
