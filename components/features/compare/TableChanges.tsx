import type { ReactNode } from 'react';
import { IdLink } from '@/components/release/links';
import { Card } from '@/components/ui/Page';
import type { Parts } from '@/lib/core/compare/parts';
import { describeSchemaChange } from '@/lib/core/compare/schema';
import type { TableChange } from '@/lib/core/compare/tables';
import { ChangedRows } from './ChangedRows';
import styles from './Compare.module.css';
import { PartList } from './PartList';

export function TableChanges({ parts }: { parts: Parts<TableChange> }): ReactNode {
  return (
    <PartList kind="table" parts={parts} sections={{ Changed: () => true }}>
      {(table) => <TableCard key={table.id} {...table} />}
    </PartList>
  );
}

function TableCard({ id, schema, snapshots }: TableChange): ReactNode {
  const head = (
    <strong>
      <IdLink kind="table" id={id} />
    </strong>
  );
  return (
    <Card role="group" aria-label={id} head={head}>
      {schema.length > 0 && (
        <div className={styles.field}>
          <span>Schema</span>
          <ul className={styles.schema}>
            {schema.map(describeSchemaChange).map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </div>
      )}
      {snapshots.length > 0 && <ChangedRows table={id} snapshots={snapshots} />}
    </Card>
  );
}
