import { FileArchive, FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { ViewLink } from '@/components/release/links';
import { FileButton } from '@/components/ui/Button';
import { Notice, ProgressBar } from '@/components/ui/Feedback';
import { Card, Page, PageBody, PageHeader, Section } from '@/components/ui/Page';
import { counted } from '@/lib/core/words';
import { marksOf } from '@/lib/core/workspace/copies';
import { compareView, compareWithFiles, ORIGINAL } from '@/lib/state/compare';
import { useRecents } from '@/lib/state/recents';
import { useRelease } from '@/lib/state/release-context';
import { useJob } from '@/lib/state/use-job';
import styles from './Compare.module.css';

export function ChooseOther({ failure }: { failure?: string }): ReactNode {
  const release = useRelease();
  const { draft, fingerprint, summary } = release;
  const job = useJob();
  const error = job.error ?? failure;
  const { recents } = useRecents();
  const others = recents.filter((one) => one.hasFiles && one.fingerprint !== fingerprint);
  const open = (files: File[]): void =>
    job.run('Opening the other release', (controls) => compareWithFiles(release, files, controls));

  const choices = [
    ...(draft.length === 0
      ? []
      : [
          {
            other: ORIGINAL,
            name: 'This release as it was opened',
            detail: `without the draft's ${counted(draft.length, 'change')}`,
          },
        ]),
    ...others.map((one) => ({
      other: one.fingerprint,
      name: one.name,
      detail: [
        ...marksOf(one, recents),
        counted(one.tables, 'table'),
        counted(one.tasks, 'task'),
      ].join(' · '),
    })),
  ];
  return (
    <Page>
      <PageHeader title="Compare" />
      <PageBody narrow>
        <Section title={`Compare ${summary.name} with another release`}>
          <p className="soft">
            See which rows, tasks, policies and tools changed, and whether old scores still compare.
            The files stay on this computer.
          </p>
          <div className="row wrap">
            <FileButton variant="primary" icon={FolderOpen} pick="folder" onFiles={open}>
              Choose a folder
            </FileButton>
            <FileButton icon={FileArchive} pick="files" onFiles={open}>
              Choose a zip or files
            </FileButton>
          </div>
        </Section>
        {job.progress && <ProgressBar {...job.progress} onCancel={job.cancel} />}
        {error !== undefined && !job.progress && <Notice tone="danger">{error}</Notice>}
        {choices.length > 0 && (
          <Section title="Or with one that is at hand">
            <Card>
              <ul>
                {choices.map(({ other, name, detail }) => (
                  <li key={other} className={styles.choice}>
                    <ViewLink view={compareView(other)}>
                      <strong className="truncate">{name}</strong>{' '}
                      <span className="faint truncate">{detail}</span>
                    </ViewLink>
                  </li>
                ))}
              </ul>
            </Card>
          </Section>
        )}
      </PageBody>
    </Page>
  );
}
