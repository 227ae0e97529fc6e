import { FileArchive, FolderOpen, PackageOpen } from 'lucide-react';
import { useContext, type ReactNode } from 'react';
import { FileButton } from '@/components/ui/Button';
import { EmptyState } from '@/components/ui/Feedback';
import { Segmented } from '@/components/ui/Field';
import { Page, Toolbar } from '@/components/ui/Page';
import type { SpecReview } from '@/lib/core/acceptance/review-spec';
import type { SpecPreview } from '@/lib/core/generate/preview';
import { useCommands } from '@/lib/state/commands';
import { openPicked } from '@/lib/state/opening';
import { ReleaseContext } from '@/lib/state/release-context';
import { setParams, useParam } from '@/lib/state/router';
import type { Answer } from '@/lib/state/use-answer';
import { Acceptance } from './Acceptance';
import { LoadIt } from './LoadIt';
import { Preview } from './Preview';

const TABS = [
  { value: 'preview', label: 'Preview' },
  { value: 'acceptance', label: 'Acceptance' },
  { value: 'load', label: 'Load it' },
] as const;

interface ResultPaneProps {
  review: SpecReview;
  preview: Answer<SpecPreview>;
  example: number;
}

export function ResultPane({ review, preview, example }: ResultPaneProps): ReactNode {
  const hasRelease = useContext(ReleaseContext) !== null;
  const chosen = useParam('tab');
  const tab =
    TABS.find(({ value }) => value === chosen)?.value ?? (hasRelease ? 'acceptance' : 'preview');
  useCommands(
    TABS.map(({ value, label }) => ({
      title: `Show: ${label}`,
      run: () => setParams({ tab: value }),
    })),
  );
  return (
    <Page>
      <Toolbar>
        <h2 className="grow">What you get</h2>
        <Segmented
          label="Result"
          value={tab}
          choices={TABS}
          onChange={(next) => setParams({ tab: next })}
        />
      </Toolbar>
      {tab === 'preview' && <Preview review={review} preview={preview} example={example} />}
      {tab !== 'preview' && !hasRelease && <NoRelease />}
      {tab === 'acceptance' && hasRelease && <Acceptance review={review} />}
      {tab === 'load' && hasRelease && <LoadIt />}
    </Page>
  );
}

function NoRelease(): ReactNode {
  const actions = (
    <>
      <FileButton icon={FolderOpen} pick="folder" onFiles={openPicked}>
        Choose a folder
      </FileButton>
      <FileButton icon={FileArchive} pick="files" onFiles={openPicked}>
        Choose a zip or files
      </FileButton>
    </>
  );
  return (
    <EmptyState icon={PackageOpen} title="No release is open" actions={actions}>
      Generate a pilot, or open a delivery. Your spec stays as it is.
    </EmptyState>
  );
}
