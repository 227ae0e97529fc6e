import { Check, Plus, TriangleAlert, X } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Input, Select } from '@/components/ui/Field';
import { Popover } from '@/components/ui/Overlay';
import { omit } from '@/lib/core/collections';
import type { TablePreview } from '@/lib/core/records/mapping-preview';
import { counted, formatCount } from '@/lib/core/words';
import { tableView } from '@/lib/state/views';
import { ViewLink } from '../links';
import styles from './TableSettings.module.css';

interface TableLinksProps {
  preview: TablePreview;
  links: Record<string, string>;
  tables: string[];
  onChange: (links: Record<string, string>) => void;
}

export function TableLinks({ preview, links, tables, onChange }: TableLinksProps): ReactNode {
  const setLink = (path: string, to: string): void => onChange({ ...links, [path]: to });
  return (
    <div className={styles.links}>
      {Object.entries(links).map(([path, to]) => (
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
              table={preview.name}
              link={preview.links.find((link) => link.path === path && link.to === to)}
            />
          </div>
          <Button
            variant="quiet"
            icon={X}
            label={`Remove the link ${path}`}
            onClick={() => onChange(omit(links, [path]))}
          />
        </div>
      ))}
      <AddLink columns={preview.columns} tables={tables} onAdd={setLink} />
    </div>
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
