import type { ReactNode } from 'react';
import { IdLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Segmented, Select } from '@/components/ui/Field';
import { Card, Section } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import { own } from '@/lib/core/collections';
import { FILE_KINDS } from '@/lib/core/format/manifest';
import { MAPPING_PATH, type FileRole } from '@/lib/core/format/mapping';
import { useSummary } from '@/lib/state/release-context';
import styles from './Mapping.module.css';
import { none, withMember, type PartProps } from './part';
import { RoleName } from './RoleName';

const FILES_SHOWN = 60;
/** The commonest. A mapping file may name any other of the WHATWG Encoding Standard. */
const ENCODINGS = [
  none('UTF-8, or as marked'),
  ...Object.entries({
    'windows-1252': 'Western (Windows-1252)',
    'iso-8859-15': 'Western (ISO 8859-15)',
    macintosh: 'Western (Mac Roman)',
    'windows-1250': 'Central European (Windows-1250)',
    'iso-8859-2': 'Central European (ISO 8859-2)',
    'windows-1251': 'Cyrillic (Windows-1251)',
    'windows-1253': 'Greek (Windows-1253)',
    'windows-1254': 'Turkish (Windows-1254)',
    'windows-1255': 'Hebrew (Windows-1255)',
    'windows-1256': 'Arabic (Windows-1256)',
    'windows-1257': 'Baltic (Windows-1257)',
    'windows-1258': 'Vietnamese (Windows-1258)',
    'windows-874': 'Thai (Windows-874)',
    shift_jis: 'Japanese (Shift JIS)',
    'euc-jp': 'Japanese (EUC-JP)',
    gb18030: 'Chinese (GB 18030)',
    big5: 'Chinese (Big5)',
    'euc-kr': 'Korean (EUC-KR)',
    'utf-16le': 'UTF-16, little-endian',
    'utf-16be': 'UTF-16, big-endian',
  }).map(([value, label]) => ({ value, label })),
];
const TEXT_FILE = /\.(csv|tsv|jsonl|ndjson|json|md|markdown|txt)(\.gz)?$/i;
const ACCESS = [
  { value: 'read', label: 'Read' },
  { value: 'write', label: 'Write' },
] as const;

export function FilesPart({ mapping, change }: PartProps): ReactNode {
  const row = ([path, role]: [string, FileRole]): ReactNode => {
    const set = (next: FileRole): void => change({ files: withMember(mapping.files, path, next) });
    const nameInput = (field: 'table' | 'snapshot'): ReactNode =>
      role.kind === 'table' && (
        <RoleName mapping={mapping} change={change} path={path} field={field} />
      );
    return (
      <tr key={path}>
        <td>{path}</td>
        <td className={styles.kind}>
          <Select
            label={`What ${path} holds`}
            value={role.kind}
            choices={FILE_KINDS}
            onChange={(kind) => set({ kind, encoding: role.encoding })}
          />
        </td>
        <td>{nameInput('table')}</td>
        <td>{nameInput('snapshot')}</td>
        <td>
          {TEXT_FILE.test(path) && (
            <Select
              label={`The encoding of ${path}`}
              value={role.encoding ?? ''}
              choices={ENCODINGS}
              onChange={(encoding) => set({ ...role, encoding: encoding || undefined })}
            />
          )}
        </td>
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
            <Table label="Files" headings={['File', 'Holds', 'Table', 'Snapshot', 'Encoding']}>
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
