import { unique } from '../../collections';
import type { Json } from '../../format/json';
import type { Contract } from '../contract/contract';
import type { Overlay } from '../state/overlay';
import type { Snapshot } from '../state/snapshot';
import { lookupBy } from '../state/snapshot-table';

const MARK = 'N';
const DIGITS = 6;
const GENERATED = new RegExp(`${MARK}\\d{${DIGITS},}$`);

/** Whether a value looks like the work of `newId`, and so depends on the order of calls. */
export function isGeneratedId(value: Json | undefined): boolean {
  return typeof value === 'string' && GENERATED.test(value);
}

/** Makes the ids of one call. They are numbered through the episode, so a replay makes the same. */
export class IdMaker {
  constructor(
    private readonly contract: Contract,
    private readonly snapshot: Snapshot,
    private readonly overlay: Overlay,
    /** The last number used. The episode keeps it only if the call commits. */
    public count: number,
  ) {}

  readonly next = (prefix: string): string => {
    const stem = prefix + MARK;
    for (;;) {
      this.count += 1;
      const id = stem + String(this.count).padStart(DIGITS, '0');
      if (!this.isInUse(id, stem)) return id;
    }
  };

  /** Looks wherever this tool could put the id: in keys, and in the columns that it fills so. */
  private isInUse(id: string, stem: string): boolean {
    return this.contract.effects.some(({ table: name, forEach, set }) => {
      const table = this.snapshot.table(name);
      const { schema } = table;
      const loopsOverIds = forEach?.source.includes('newId') ?? false;
      const filled = [...set].filter(([, { source }]) => loopsOverIds || source.includes('newId'));
      return unique([...schema.keyNames, ...filled.map(([column]) => column)]).some((column) => {
        if (table.valuesStarting(column, stem).has(id)) return true;
        const token = schema.token([column], [id]);
        return this.overlay.writtenWhere(table, lookupBy([column]), token).length > 0;
      });
    });
  }
}
