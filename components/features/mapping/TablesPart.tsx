import { Check, Plus, TriangleAlert, X } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { IdLink, ViewLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Checkbox, Input, Select } from '@/components/ui/Field';
import { Popover } from '@/components/ui/Overlay';
import { Card } from '@/components/ui/Page';
import { own } from '@/lib/core/collections';
import { keyColumns, type TableSpec } from '@/lib/core/format/manifest';
import type { TablePreview } from '@/lib/core/inspect/mapping-preview';
import { counted, formatCount } from '@/lib/core/words';
import { useAnswer } from '@/lib/state/use-answer';
import { tableView } from '@/lib/state/views';
import styles from './Mapping.module.css';
import { none, withMember, type PartProps } from './part';

export function TablesPart({ mapping, change }: PartProps): ReactNode {
  return (
    <Answered answer={useAnswer('tablePreviews', {})}>
      {(previews) => (
        <div className={styles.tables}>
          {previews.map((preview) => {
            const spec = own(mapping.tables, preview.name) ?? {};
            return (
              <TableCard
                key={preview.name}
                preview={preview}
                spec={spec}
                tables={previews.map(({ name }) => name)}
                onChange={(changes) =>
                  change({
                    tables: withMember(mapping.tables, preview.name, { ...spec, ...changes }),
                  })
                }
              />
            );
          })}
        </div>
      )}
    </Answered>
  );
}

interface TableCardProps {
  preview: TablePreview;
  spec: TableSpec;
  tables: string[];
  onChange: (changes: TableSpec) => void;
}

function TableCard({ preview, spec, tables, onChange }: TableCardProps): ReactNode {
  const { name, columns, rows, repeatedKeys } = preview;
  const key = keyColumns(spec);
  const setLink = (path: string, to: string): void =>
    onChange({ links: withMember(spec.links, path, to) });
  const toggleKey = (column: string, isPart: boolean): void => {
    const next = isPart ? [...key, column] : key.filter((other) => other !== column);
    onChange({ key: next.length > 1 ? next : (next[0] ?? null) });
  };
  const head = (
    <>
      <strong className="grow">
        <IdLink kind="table" id={name} />
      </strong>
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
            trigger={<Button title="Choose the key columns">{key.join(' + ') || 'No key'}</Button>}
          >
            {columns.map((column) => (
              <Checkbox
                key={column}
                checked={key.includes(column)}
                onChange={(isPart) => toggleKey(column, isPart)}
              >
                {column}
              </Checkbox>
            ))}
          </Popover>
          {repeatedKeys === 0 && (
            <Badge tone="ok" icon={Check}>
              unique
            </Badge>
          )}
          {repeatedKeys !== null && repeatedKeys > 0 && (
            <Badge tone="warn" icon={TriangleAlert}>
              {formatCount(repeatedKeys)} repeated or null
            </Badge>
          )}
        </div>

        <span className="faint">Version</span>
        <div>
          <Select
            label="Version column"
            value={spec.version ?? ''}
            choices={[none('None: rows start at v1'), ...columns]}
            onChange={(version) => onChange({ version: version || undefined })}
          />
        </div>

        <span className="faint">Links</span>
        <div className={styles.links}>
          {Object.entries(spec.links ?? {}).map(([path, to]) => (
            <div key={path} className={styles.link}>
              <div className="row wrap grow">
                <code className="prose">{path}</code>
                <span className="faint">→</span>
                <Select
                  label={`What ${path} links to`}
                  value={to}
                  choices={tables}
                  onChange={(table) => setLink(path, table)}
                />
                <LinkState
                  table={name}
                  link={preview.links.find((link) => link.path === path && link.to === to)}
                />
              </div>
              <Button
                variant="quiet"
                icon={X}
                label={`Remove the link ${path}`}
                onClick={() => setLink(path, '')}
              />
            </div>
          ))}
          <AddLink columns={columns} tables={tables} onAdd={setLink} />
        </div>
      </div>
    </Card>
  );
}

function LinkState({
  table,
  link,
}: {
  table: string;
  link: TablePreview['links'][number] | undefined;
}): ReactNode {
  if (!link) return null;
  if (link.problem !== undefined)
    return (
      <span data-tone="danger" className="toned">
        {link.problem}
      </span>
    );
  if (link.values === 0) return <Badge>no values</Badge>;
  if (link.orphans === 0)
    return (
      <Badge tone="ok" icon={Check}>
        all {formatCount(link.values)} resolve
      </Badge>
    );
  return (
    <ViewLink
      view={tableView(table, undefined, [{ column: link.path, operator: 'orphan' }])}
      title="Show those rows"
    >
      <Badge tone="warn" icon={TriangleAlert}>
        {counted(link.orphans, 'orphan')} of {formatCount(link.values)}
      </Badge>
    </ViewLink>
  );
}

function AddLink({
  columns,
  tables,
  onAdd,
}: {
  columns: string[];
  tables: string[];
  onAdd: (path: string, to: string) => void;
}): ReactNode {
  const listId = useId();
  const [isOpen, setOpen] = useState(false);
  const [path, setPath] = useState('');
  const [to, setTo] = useState(tables[0] ?? '');
  const trigger = (
    <Button variant="quiet" icon={Plus} className={styles.add}>
      Add a link
    </Button>
  );
  return (
    <Popover label="Add a link" open={isOpen} onOpenChange={setOpen} trigger={trigger}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          onAdd(path, to);
          setPath('');
          setOpen(false);
        }}
      >
        <Input
          required
          aria-label="Column or path"
          placeholder="A column, or items[].product_id"
          list={listId}
          value={path}
          onChange={({ target }) => setPath(target.value)}
        />
        <datalist id={listId}>
          {columns.map((column) => (
            <option key={column} value={column} />
          ))}
        </datalist>
        <Select label="Links to" value={to} choices={tables} onChange={setTo} />
        <Button type="submit" variant="primary">
          Add
        </Button>
      </form>
    </Popover>
  );
}
