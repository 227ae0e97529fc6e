import { own } from '../collections';
import type { Draft } from './draft';
import { renamesIn } from './renames';

/** A mapping says by name which declared tools write, and may do so by the old name or the new. */
type Writes = Record<string, boolean>;

export function writesAsRenamed(writes: Writes, draft: Draft): Writes {
  return { ...moved(writes, [...renamesIn(draft).tool]), ...writes };
}

/** For an importer, which reads the files as they were opened. */
export function writesAsOpened(writes: Writes, draft: Draft): Writes {
  const back = [...renamesIn(draft).tool].map(([from, to]): [string, string] => [to, from]);
  return { ...writes, ...moved(writes, back) };
}

function moved(writes: Writes, names: [from: string, to: string][]): Writes {
  return Object.fromEntries(
    names.flatMap(([from, to]) => {
      const value = own(writes, from);
      return value === undefined ? [] : [[to, value]];
    }),
  );
}
