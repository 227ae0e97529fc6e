import { InputError, messageOf } from '@/lib/core/errors';
import { blobFile } from '@/lib/core/files/source';
import { readText } from '@/lib/core/files/text';
import { toast } from './notices';

export { download } from '@/lib/browser/download';
export { canSaveInFolder, saveInFolder } from '@/lib/browser/save-in-folder';

export async function readPickedText(file: File): Promise<string> {
  try {
    return await readText(blobFile(file.name, file));
  } catch (error) {
    throw new InputError(`${file.name}: ${messageOf(error)}.`);
  }
}

export function copyText(text: string, what: string): void {
  // The clipboard is absent on a page served over plain HTTP.
  Promise.resolve()
    .then(() => navigator.clipboard.writeText(text))
    .then(
      () => toast(`Copied ${what}`),
      () => toast('The browser did not allow copying.', 'danger'),
    );
}
