import { own } from '../collections';
import type { Mapping } from '../format/mapping';

/** Where an import keeps the files that it did not convert in full. */
export const CARRIED = 'source/';

/** Where the mapping lists the file that a finding names, if nothing at all is read from there. */
export function unreadPath({ files }: Mapping, file: string): string | undefined {
  return [file, CARRIED + file].find((path) => own(files, path)?.kind === 'unread');
}
