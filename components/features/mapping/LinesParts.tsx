import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { Checkbox } from '@/components/ui/Field';
import { Column, Columns, Section } from '@/components/ui/Page';
import { EPISODE_FIELDS } from '@/lib/core/mapping/episodes';
import { MANIFEST_FIELDS, MANIFEST_FILE_FIELDS } from '@/lib/core/mapping/manifest';
import { TASK_FIELDS } from '@/lib/core/mapping/tasks';
import { useSummary } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { FieldsTable, WordsTable } from './FieldsTable';
import { LinePreviews } from './LinePreviews';
import { none, type PartProps } from './part';

export function TasksPart({ mapping: { tasks }, change }: PartProps): ReactNode {
  const { snapshots } = useSummary();
  const preview = useAnswer('sectionPreview', { kind: 'tasks' });
  if (!tasks) return null;
  return (
    <Answered answer={preview}>
      {({ fields, lines, words: { seed_snapshot: names = [] } }) => (
        <Columns weighted>
          <Column>
            <Section title="Fields">
              <FieldsTable
                wanted={Object.keys(TASK_FIELDS)}
                fields={tasks.fields}
                available={fields}
                onChange={(next) => change({ tasks: { ...tasks, fields: next } })}
              />
            </Section>
            {names.length > 0 && (
              <Section title="Snapshot names">
                <WordsTable
                  headings={['The tasks say', 'Which means']}
                  words={names}
                  meanings={tasks.snapshots}
                  choices={[none('the snapshot of that name'), ...snapshots]}
                  onChange={(next) => change({ tasks: { ...tasks, snapshots: next } })}
                />
              </Section>
            )}
          </Column>
          <LinePreviews lines={lines} />
        </Columns>
      )}
    </Answered>
  );
}

export function EpisodesPart({ mapping: { episodes }, change }: PartProps): ReactNode {
  return (
    <Answered answer={useAnswer('sectionPreview', { kind: 'episodes' })}>
      {({ fields, lines }) => (
        <Columns weighted>
          <Section title="Fields">
            <FieldsTable
              wanted={Object.keys(EPISODE_FIELDS)}
              fields={episodes?.fields ?? {}}
              available={fields}
              onChange={(next) => change({ episodes: { ...episodes, fields: next } })}
            />
          </Section>
          <LinePreviews lines={lines} />
        </Columns>
      )}
    </Answered>
  );
}

export function ManifestPart({ mapping: { manifest }, change }: PartProps): ReactNode {
  const preview = useAnswer('manifestPreview', {});
  if (!manifest) return null;
  const setListed = (path: string, isList: boolean): void =>
    change({
      manifest: {
        ...manifest,
        lists: isList
          ? [...manifest.lists, path]
          : manifest.lists.filter((other) => other !== path),
      },
    });
  return (
    <Answered answer={preview}>
      {({ fields, fileFields }) => (
        <Columns>
          <Column>
            <Section title="The release">
              <FieldsTable
                wanted={Object.keys(MANIFEST_FIELDS)}
                fields={manifest.fields}
                available={fields}
                onChange={(next) => change({ manifest: { ...manifest, fields: next } })}
              />
            </Section>
            <Section title="Members that list files or tables">
              {fields
                .filter(({ example }) => typeof example === 'object')
                .map(({ path }) => (
                  <Checkbox
                    key={path}
                    checked={manifest.lists.includes(path)}
                    onChange={(isList) => setListed(path, isList)}
                  >
                    {path}
                  </Checkbox>
                ))}
            </Section>
          </Column>
          <Section title="Each listed file" note="What it states is checked on the Overview">
            <FieldsTable
              wanted={Object.keys(MANIFEST_FILE_FIELDS)}
              fields={manifest.file_fields}
              available={fileFields}
              onChange={(next) => change({ manifest: { ...manifest, file_fields: next } })}
            />
          </Section>
        </Columns>
      )}
    </Answered>
  );
}
