import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { FindingsMark } from '@/components/release/findings/marks';
import { Button } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Feedback';
import type { ConsoleTable } from '@/lib/core/query/console';
import { useFindingsBy } from '@/lib/state/checks';
import { useSummary } from '@/lib/state/release-context';
import styles from './Sql.module.css';

export function SchemaList({
  schema,
  onShowRows,
}: {
  schema: ConsoleTable[] | undefined;
  onShowRows: (table: string) => void;
}): ReactNode {
  const { invariants } = useSummary();
  const findings = useFindingsBy('invariant');
  return (
    <div className={styles.schema}>
      <h2>Tables</h2>
      {!schema && <Loading />}
      {schema?.map(({ name, columns }) => (
        <details key={name}>
          <summary className="truncate">{name}</summary>
          <ul>
            {columns.map((column) => (
              <li key={column.name} className="row" title={`${column.name} ${column.type}`}>
                <span className="truncate">{column.name}</span>
                <span className="truncate grow faint">{column.type.toLowerCase()}</span>
              </li>
            ))}
          </ul>
          <Button variant="quiet" icon={Play} onClick={() => onShowRows(name)}>
            Show rows
          </Button>
        </details>
      ))}
      {invariants.length > 0 && <h2>Invariants</h2>}
      {invariants.map(({ id, description, sql }, index) => (
        <button
          key={index}
          type="button"
          className={styles.invariant}
          title={description}
          onClick={() => onShowRows(sql)}
        >
          <span className="truncate grow">{id}</span>
          <FindingsMark findings={findings.get(id)} />
        </button>
      ))}
    </div>
  );
}
