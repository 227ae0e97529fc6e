import { delimitedText } from '@/lib/core/records/csv';
import type { Cell } from '@/lib/core/sql/connection';
import { counted } from '@/lib/core/words';
import { reportFailure } from '@/lib/state/draft';
import { copyText } from '@/lib/state/files';

/** One cell is copied exactly. Several are copied as a spreadsheet pastes them. */
export function copyCells(cells: Promise<Cell[][]>, cutShort: boolean): void {
  cells.then((rows) => {
    const [only, ...others] = rows.flat();
    if (others.length === 0) copyText(only ?? '', 'the value');
    else
      copyText(
        delimitedText(rows, '\t'),
        `${cutShort ? 'the first ' : ''}${counted(rows.length, 'row')}`,
      );
  }, reportFailure);
}
