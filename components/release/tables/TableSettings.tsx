import { Check, ChevronDown, TriangleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Checkbox, Select } from '@/components/ui/Field';
import { Popover } from '@/components/ui/Overlay';
import { Card } from '@/components/ui/Page';
import { own, unique } from '@/lib/core/collections';
import { keyColumns, type TableSpec } from '@/lib/core/format/manifest';
import type { TablePreview } from '@/lib/core/records/mapping-preview';
import { counted, formatCount } from '@/lib/core/words';
import { act, useChanges } from '@/lib/state/changes';
import { reportFailure } from '@/lib/state/draft';
import { useSummary } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { Answered } from '../Answered';
import { EditedBadge } from '../badges';
import { IdLink } from '../links';
import { TableLinks } from './TableLinks';
import styles from './TableSettings.module.css';

/** Each table's key, version column, hidden columns and links. A change is saved at once. */
export function TableSettings(): ReactNode {
  const changed = useChanges()?.filter(({ kind }) => kind === 'table') ?? [];
  return (
    <Answered answer={useAnswer('tablePreviews', {})}>
      {(previews) => (
        <div className={styles.tables}>
          {previews.map((preview) => (
            <TableCard
              key={preview.name}
              preview={preview}
              isEdited={changed.some(({ name }) => name === preview.name)}
            />
          ))}
        </div>
      )}
    </Answered>
  );
}

/** A second change must build on the first, even before the release has been read again. */
function useSpec(table: string): [TableSpec, (changes: TableSpec, part: string) => void] {
  const saved = own(useSummary().mapping.tables, table);
  const [saving, setSaving] = useState<TableSpec>();
  const spec = saving ?? saved ?? {};
  const change = (changes: TableSpec, part: string): void => {
    const next = { ...spec, ...changes };
    setSaving(next);
    act('editTable', { table, changes }, { label: `Change the ${part} of ${table}` })
      .catch(reportFailure)
      .finally(() => setSaving((latest) => (latest === next ? undefined : latest)));
  };
  return [spec, change];
}

function TableCard({ preview, isEdited }: { preview: TablePreview; isEdited: boolean }): ReactNode {
  const { name, columns, rows, repeatedKeys } = preview;
  const tables = useSummary().tables.map((table) => table.name);
  const [spec, change] = useSpec(name);
  const key = keyColumns(spec);
  const hidden = Array.isArray(spec.hidden) ? spec.hidden : [];
  const isAllHidden = spec.hidden === true;
  const head = (
    <>
      <strong>
        <IdLink kind="table" id={name} />
      </strong>
      <span className="row grow">{isEdited && <EditedBadge />}</span>
      <span className="faint">{counted(rows, 'row')}</span>
    </>
  );
  return (
    <Card role="group" aria-label={name} head={head}>
      <div className={styles.settings}>
        <span className="faint">Key</span>
        <div className="row wrap">
          <Popover
            label={`The key of ${name}`}
            trigger={
              <Button className={styles.chosen} title="Choose the key columns">
                <span className="truncate">{key.join(' + ') || 'No key'}</span>
                <ChevronDown />
              </Button>
            }
          >
            <ColumnChoices
              columns={columns}
              chosen={key}
              onChange={(next) =>
                change({ key: next.length > 1 ? next : (next[0] ?? null) }, 'key')
              }
            />
          </Popover>
          <KeyState repeated={repeatedKeys} />
        </div>

        <span className="faint">Version</span>
        <div>
          <Select
            label="Version column"
            value={spec.version ?? ''}
            choices={[{ value: '', label: 'None: rows start at v1' }, ...columns]}
            onChange={(version) => change({ version: version || undefined }, 'version column')}
          />
        </div>

        <span className="faint">Hidden</span>
        <div className="row">
          <Popover
            label={`What agents must not see of ${name}`}
            trigger={
              <Button className={styles.chosen} title="Choose what agents must not see">
                <span className="truncate">
                  {isAllHidden ? 'The whole table' : hidden.join(', ') || 'Nothing hidden'}
                </span>
                <ChevronDown />
              </Button>
            }
          >
            <div className={styles.whole}>
              <Checkbox
                checked={isAllHidden}
                onChange={(isAll) => change({ hidden: isAll || undefined }, 'hidden columns')}
              >
                The whole table
              </Checkbox>
            </div>
            {!isAllHidden && (
              <ColumnChoices
                columns={columns}
                chosen={hidden}
                onChange={(next) =>
                  change({ hidden: next.length > 0 ? next : undefined }, 'hidden columns')
                }
              />
            )}
          </Popover>
        </div>

        <span className="faint">Links</span>
        <TableLinks
          preview={preview}
          links={spec.links ?? {}}
          tables={tables}
          onChange={(links) =>
            change({ links: Object.keys(links).length > 0 ? links : undefined }, 'links')
          }
        />
      </div>
    </Card>
  );
}

interface ColumnChoicesProps {
  columns: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

function ColumnChoices({ columns, chosen, onChange }: ColumnChoicesProps): ReactNode {
  // A name that the table lacks is listed too, so that it can be taken away.
  return unique([...columns, ...chosen]).map((column) => (
    <Checkbox
      key={column}
      checked={chosen.includes(column)}
      onChange={(isChosen) =>
        onChange(isChosen ? [...chosen, column] : chosen.filter((other) => other !== column))
      }
    >
      {column}
      {!columns.includes(column) && ' (no such column)'}
    </Checkbox>
  ));
}

function KeyState({ repeated }: { repeated: number | null }): ReactNode {
  if (repeated === null) return null;
  return repeated === 0 ? (
    <Badge tone="ok" icon={Check}>
      unique
    </Badge>
  ) : (
    <Badge tone="warn" icon={TriangleAlert}>
      {formatCount(repeated)} repeated or null
    </Badge>
  );
}
