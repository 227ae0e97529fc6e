import type { OutgoingFile } from './write-files';

/** One file of a table, read far enough to know its columns. */
export interface TablePart {
  columns: string[];
  isEmpty: boolean;
  /** The file with its rows' other columns, and nothing else that it held. */
  without(hidden: ReadonlySet<string>): OutgoingFile;
}
