import { useEffect, useEffectEvent, useState } from 'react';
import { readLocal, writeLocal } from '@/lib/browser/storage/local';
import type { AnswerTo } from '@/lib/browser/worker/questions';
import type { Cell } from '@/lib/core/sql/connection';
import { useRelease } from './release-context';
import { setParams, useParam } from './router';
import { ask } from './use-answer';
import { useJob } from './use-job';

const ROWS_MEASURED = 40;

export type QueryResult = AnswerTo<'runConsoleQuery'> & { firstRows: Cell[][] };

export interface SqlConsole {
  text: string;
  setText: (text: string) => void;
  run: (sql: string) => void;
  /** Shows a table's first rows, and leaves the query as it is. */
  showRows: (table: string) => void;
  /** The table that the result shows, where it is not the query's. */
  shownTable: string | undefined;
  cancel: () => void;
  isRunning: boolean;
  error: string | null;
  result: QueryResult | undefined;
}

interface Typed {
  text: string;
  /** The query that the address held meanwhile. */
  over: string | undefined;
}

function readTyped(key: string): Typed | undefined {
  const text = readLocal(key) ?? undefined;
  return text === undefined ? undefined : { text, over: readLocal(`${key}.over`) ?? undefined };
}

/** The address holds the query that was last run, so a link or Back runs it again. */
export function useConsole(snapshot: string, firstRowsOf: (table?: string) => string): SqlConsole {
  const release = useRelease();
  const addressed = useParam('sql');
  const shownTable = useParam('rows');
  const key = `sql.${release.fingerprint}`;
  // Typing belongs to the query that was on screen, so that a link or Back shows its own.
  const [typed, setTyped] = useState(() => readTyped(key));
  const isTyped = typed !== undefined && (addressed === undefined || typed.over === addressed);
  const text = isTyped ? typed.text : (addressed ?? firstRowsOf());
  const [result, setResult] = useState<QueryResult>();
  const job = useJob();

  const keep = (next: Typed): void => {
    setTyped(next);
    writeLocal(key, next.text);
    writeLocal(`${key}.over`, next.over ?? '');
  };
  const execute = (sql: string): void => {
    setResult(undefined);
    job.run('Running', async (controls) => {
      const ran = await ask(release, 'runConsoleQuery', { sql, snapshot }, controls);
      const firstRows = await ask(
        release,
        'readConsolePage',
        { resultId: ran.resultId, offset: 0, limit: ROWS_MEASURED },
        controls,
      );
      if (!controls.signal.aborted) setResult({ ...ran, firstRows });
    });
  };
  const wanted = shownTable === undefined ? addressed : firstRowsOf(shownTable);
  const followAddress = useEffectEvent(() => wanted !== undefined && execute(wanted));
  useEffect(() => void followAddress(), [wanted, snapshot]);

  return {
    text,
    setText: (next) => keep({ text: next, over: addressed }),
    run: (sql) => {
      keep({ text: sql, over: sql });
      if (sql === wanted) execute(sql);
      if (sql !== addressed || shownTable !== undefined) setParams({ sql, rows: undefined });
    },
    showRows: (rows) => setParams({ rows }),
    shownTable,
    cancel: job.cancel,
    isRunning: job.progress !== null,
    error: job.error,
    result,
  };
}
