import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { NotFound } from '@/components/release/Answered';
import { FindingsMark } from '@/components/release/findings/marks';
import { ListAndDetail, matchesSearch } from '@/components/release/ListAndDetail';
import { EmptyState } from '@/components/ui/Feedback';
import { stringifyJson } from '@/lib/core/format/json';
import { useFindingsBy } from '@/lib/state/checks';
import { useSummary } from '@/lib/state/release-context';
import { useParam } from '@/lib/state/router';
import { ToolKind, ToolPage } from './ToolPage';

export function Tools(): ReactNode {
  const { tools } = useSummary();
  const search = useParam('q') ?? '';
  const findings = useFindingsBy('tool');
  if (tools.length === 0) {
    return (
      <EmptyState icon={Wrench} title="This release has no tools">
        Add a tools.json with contracts, and its tasks can be played and their references run.
      </EmptyState>
    );
  }
  const entries = tools
    .filter((tool) => matchesSearch(search, stringifyJson(tool)))
    .map((tool) => ({
      id: tool.name,
      detail: tool.description || 'No description',
      marks: (
        <>
          <ToolKind tool={tool} />
          <FindingsMark findings={findings.get(tool.name)} />
        </>
      ),
    }));
  return (
    <ListAndDetail noun="tools" entries={entries}>
      {(name) => {
        const tool = tools.find((candidate) => candidate.name === name);
        return tool ? (
          <ToolPage key={name} tool={tool} />
        ) : (
          <NotFound>This release has no tool “{name}”.</NotFound>
        );
      }}
    </ListAndDetail>
  );
}
