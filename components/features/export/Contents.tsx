import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { RevertButton } from '@/components/release/EditActions';
import { IdLink, ViewLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Notice } from '@/components/ui/Feedback';
import { Card, Section } from '@/components/ui/Page';
import { ownLogPaths } from '@/lib/core/mapping/own-logs';
import { MAPPING_PATH } from '@/lib/core/mapping/schema';
import { editId, type Draft, type DraftEdit } from '@/lib/core/release/draft';
import { counted, formatBytes } from '@/lib/core/words';
import { useRelease } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { useUnsavedItems } from '@/lib/state/use-unsaved-text';
import styles from './Export.module.css';

const FILES_SHOWN = 16;

/** Added episodes are two files, and neither makes sense without the other. */
function withPartner(edit: DraftEdit, draft: Draft): DraftEdit[] {
  const name = /^(?:episodes|events)\/(.*)\.jsonl$/.exec(edit.path)?.[1];
  const paths = name === undefined ? [] : Object.values(ownLogPaths(name));
  return draft.filter((other) => other === edit || paths.includes(other.path));
}

export function DraftEdits(): ReactNode {
  const { draft } = useRelease();
  const unsaved = useUnsavedItems();
  const subjects = useAnswer('editSubjects', {}).data;
  return (
    <Section title="Draft" note={draft.length > 0 && counted(draft.length, 'edit')}>
      {unsaved.length > 0 && (
        <Notice tone="warn">
          You have typed changes that are not saved to the draft, and so are not exported:{' '}
          <span className="row wrap">
            {unsaved.map(({ subject, kind, id }) => (
              <IdLink key={subject} kind={kind} id={id} />
            ))}
          </span>
        </Notice>
      )}
      {draft.length === 0 ? (
        <p className="faint">No edits. Tasks and policies can be edited on their own pages.</p>
      ) : (
        <Card>
          <ul>
            {draft.map((edit) => {
              const subject = subjects?.get(editId(edit));
              const mapping = edit.path === MAPPING_PATH && (
                <ViewLink view={{ screen: 'mapping' }}>Mapping</ViewLink>
              );
              return (
                <li key={editId(edit)} className={styles.line}>
                  <span className="truncate">
                    {subject ? (
                      <>
                        <IdLink {...subject} />
                      </>
                    ) : (
                      mapping
                    )}
                  </span>
                  <span className="faint truncate grow">{edit.path}</span>
                  <RevertButton edits={withPartner(edit, draft)} name={subject?.id ?? edit.path} />
                </li>
              );
            })}
          </ul>
        </Card>
      )}
    </Section>
  );
}

export function Contents(): ReactNode {
  const plan = useAnswer('exportPlan', {});
  const bytes = plan.data?.files.reduce((total, file) => total + file.bytes, 0) ?? 0;
  return (
    <Section
      title="What is written"
      note={
        plan.data &&
        `${counted(plan.data.files.length, 'file')} and the manifest, ${formatBytes(bytes)}`
      }
    >
      <Answered answer={plan}>
        {({ files }) => (
          <Card>
            <Capped
              items={files.toSorted(
                (left, right) => Number(left.state === 'same') - Number(right.state === 'same'),
              )}
              limit={FILES_SHOWN}
            >
              {(shown) => (
                <ul>
                  {shown.map(({ path, bytes: size, state }) => (
                    <li key={path} className={styles.line}>
                      <span className="truncate">{path}</span>
                      {state !== 'same' && <Badge tone="accent">{state}</Badge>}
                      <span className="grow" />
                      <span className="faint number">{formatBytes(size)}</span>
                    </li>
                  ))}
                </ul>
              )}
            </Capped>
          </Card>
        )}
      </Answered>
    </Section>
  );
}
