import type { ReactNode } from 'react';
import { IdLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Input, Segmented, Select } from '@/components/ui/Field';
import { Card, Section } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import { own } from '@/lib/core/collections';
import { FILE_KINDS } from '@/lib/core/format/manifest';
import { MAPPING_PATH, type FileRole } from '@/lib/core/mapping/schema';
import { useSummary } from '@/lib/state/release-context';
import { withMember, type PartProps } from './part';

const FILES_SHOWN = 60;
const ACCESS = [
  { value: 'read', label: 'Read' },
  { value: 'write', label: 'Write' },
] as const;

export function FilesPart({ mapping, change }: PartProps): ReactNode {
  const row = ([path, role]: [string, FileRole]): ReactNode => {
    const set = (next: FileRole): void => change({ files: withMember(mapping.files, path, next) });
    const rename = (field: 'table' | 'snapshot', name: string): void => {
      if (role.kind === 'table' && name !== role[field])
        set({ ...role, [field]: name.trim() || undefined });
    };
    const nameInput = (field: 'table' | 'snapshot'): ReactNode =>
      role.kind === 'table' && (
        <Input
          key={role[field]}
          aria-label={`The ${field} of ${path}`}
          defaultValue={role[field]}
          onKeyDown={({ key, currentTarget }) =>
            key === 'Enter' && rename(field, currentTarget.value)
          }
          onBlur={({ target }) => rename(field, target.value)}
        />
      );
    return (
      <tr key={path}>
        <td>{path}</td>
        <td>
          <Select
            label={`What ${path} holds`}
            value={role.kind}
            choices={FILE_KINDS}
            onChange={(kind) => set({ kind })}
          />
        </td>
        <td>{nameInput('table')}</td>
        <td>{nameInput('snapshot')}</td>
      </tr>
    );
  };
  return (
    <Section
      title="What each file holds"
      note="Files with the same table and snapshot are parts of one table"
    >
      <Card>
        <Capped
          items={Object.entries(mapping.files).filter(([path]) => path !== MAPPING_PATH)}
          limit={FILES_SHOWN}
        >
          {(shown) => (
            <Table label="Files" headings={['File', 'Holds', 'Table', 'Snapshot']}>
              {shown.map(row)}
            </Table>
          )}
        </Capped>
      </Card>
    </Section>
  );
}

export function ToolsPart({ mapping, change }: PartProps): ReactNode {
  const tools = useSummary().tools.filter(({ declared }) => declared);
  return (
    <Section
      title="Which tools write"
      note="These tools are only declared, so the release cannot show what they do"
    >
      <Card>
        <Table label="Tools" headings={['Tool', 'Taken as', 'Because']}>
          {tools.map(({ name, writes, writes_inferred: isInferred }) => (
            <tr key={name}>
              <td>
                <IdLink kind="tool" id={name} />
              </td>
              <td>
                <Segmented
                  label={name}
                  value={(own(mapping.tools?.writes, name) ?? writes) ? 'write' : 'read'}
                  choices={ACCESS}
                  onChange={(access) =>
                    change({
                      tools: {
                        writes: withMember(mapping.tools?.writes, name, access === 'write'),
                      },
                    })
                  }
                />
              </td>
              <td>
                {isInferred ? (
                  <Badge tone="warn">inferred from its name</Badge>
                ) : (
                  <span className="faint">stated</span>
                )}
              </td>
            </tr>
          ))}
        </Table>
      </Card>
    </Section>
  );
}
