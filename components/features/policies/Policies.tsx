import { BookText } from 'lucide-react';
import type { ReactNode } from 'react';
import { NotFound } from '@/components/release/Answered';
import { EditedBadge } from '@/components/release/badges';
import { EditButtons } from '@/components/release/EditActions';
import { FindingsAbout } from '@/components/release/findings/FindingNotices';
import { FindingsMark } from '@/components/release/findings/marks';
import { IdLinks } from '@/components/release/links';
import { ListAndDetail, matchesSearch } from '@/components/release/ListAndDetail';
import { SourceLine } from '@/components/release/SourceLine';
import { EmptyState } from '@/components/ui/Feedback';
import { Page, PageBody, PageHeader, Section } from '@/components/ui/Page';
import { parsePolicy, type Policy } from '@/lib/core/format/policy';
import { useFindingsBy } from '@/lib/state/checks';
import { useRelease } from '@/lib/state/release-context';
import { useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { PolicyEditor } from './PolicyEditor';
import { PolicyView } from './PolicyView';

export function Policies(): ReactNode {
  const { summary, draft } = useRelease();
  const search = useParam('q') ?? '';
  const isEditing = useParam('edit') !== undefined;
  const findings = useFindingsBy('policy');
  if (summary.policies.length === 0) {
    return (
      <EmptyState icon={BookText} title="This release has no policies">
        A policy is a Markdown file. If one of its files is a policy, say so on the Mapping screen.
      </EmptyState>
    );
  }
  const entries = summary.policies
    .filter(({ id, text }) => matchesSearch(search, id, text))
    .map(({ id, title, path }) => ({
      id,
      detail: title,
      marks: (
        <>
          {draft.some((edit) => edit.path === path) && <EditedBadge />}
          <FindingsMark findings={findings.get(id)} />
        </>
      ),
    }));
  return (
    <ListAndDetail noun="policies" entries={entries}>
      {(id) => {
        const policy = summary.policies.find((candidate) => candidate.id === id);
        if (!policy) return <NotFound>This release has no policy “{id}”.</NotFound>;
        return isEditing ? (
          <PolicyEditor key={policy.path} policy={policy} />
        ) : (
          <PolicyPage key={policy.path} policy={policy} />
        );
      }}
    </ListAndDetail>
  );
}

function PolicyPage({ policy }: { policy: Policy }): ReactNode {
  const edit = useRelease().draft.find(({ path }) => path === policy.path);
  const tasks = useAnswer('tasksUsingPolicy', { id: policy.id }).data;
  return (
    <Page>
      <PageHeader
        title={policy.id}
        actions={
          <EditButtons
            id={policy.id}
            subject={policy.path}
            edit={edit}
            originalId={() =>
              parsePolicy(policy.path, (edit?.kind === 'file' && edit.before) || policy.text).id
            }
          />
        }
      >
        {policy.title !== policy.id && <span className="soft truncate">{policy.title}</span>}
        {edit && <EditedBadge />}
      </PageHeader>
      <PageBody narrow>
        <FindingsAbout kind="policy" subject={policy.id} />
        <PolicyView policy={policy} />
        {tasks && (
          <Section title="Tasks that list it" note={tasks.length}>
            {tasks.length === 0 && <p className="faint">No task lists this policy.</p>}
            <IdLinks kind="task" ids={tasks} />
          </Section>
        )}
        <SourceLine file={policy.path} />
      </PageBody>
    </Page>
  );
}
