import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Select, type Choice } from '@/components/ui/Field';
import { Card } from '@/components/ui/Page';
import { RowLabel, Table } from '@/components/ui/Table';
import { own } from '@/lib/core/collections';
import type { FieldMap } from '@/lib/core/format/mapping';
import { valueText } from '@/lib/core/format/values';
import type { SourceField } from '@/lib/core/records/mapping-preview';
import styles from './Mapping.module.css';
import { none, withMember } from './part';

/** With more fields than this, those that were not found are folded away. */
const FEW_FIELDS = 12;

interface FieldsTableProps {
  wanted: readonly string[];
  fields: FieldMap;
  available: readonly SourceField[];
  onChange: (fields: FieldMap) => void;
}

export function FieldsTable({ wanted, fields, available, onChange }: FieldsTableProps): ReactNode {
  const [showsAll, setShowsAll] = useState(wanted.length <= FEW_FIELDS);
  const shown = wanted.filter((name) => showsAll || own(fields, name) !== undefined);
  const choices = [none('not present'), ...available.map(({ path }) => path)];
  return (
    <Card>
      <Table label="Fields" headings={['Waybill’s field', 'Is read from', 'For example']}>
        {shown.map((name) => {
          const path = own(fields, name);
          const example = available.find((field) => field.path === path)?.example;
          return (
            <tr key={name}>
              <RowLabel>{name}</RowLabel>
              <td className={styles.choice}>
                <Select
                  label={name}
                  value={path ?? ''}
                  choices={choices}
                  onChange={(next) => onChange(withMember(fields, name, next))}
                />
              </td>
              <td className={styles.example}>
                {example !== undefined && valueText(example).slice(0, 120)}
              </td>
            </tr>
          );
        })}
      </Table>
      {shown.length < wanted.length && (
        <Button variant="quiet" onClick={() => setShowsAll(true)}>
          Show the {wanted.length - shown.length} fields that were not found
        </Button>
      )}
    </Card>
  );
}

interface WordsTableProps<T extends string> {
  headings: [string, string];
  words: readonly string[];
  meanings: Readonly<Record<string, T>>;
  choices: readonly (NoInfer<T> | Choice<NoInfer<T> | ''>)[];
  onChange: (meanings: Record<string, T>) => void;
}

/** What each of the release's own words means. */
export function WordsTable<T extends string>({
  headings,
  words,
  meanings,
  choices,
  onChange,
}: WordsTableProps<T>): ReactNode {
  return (
    <Card>
      <Table label={headings[0]} headings={headings}>
        {words.map((word) => (
          <tr key={word}>
            <td>
              <code>{word}</code>
            </td>
            <td className={styles.choice}>
              <Select<T | ''>
                label={`Meaning of ${word}`}
                value={own(meanings, word) ?? ''}
                choices={choices}
                onChange={(meaning) => onChange(withMember(meanings, word, meaning))}
              />
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
