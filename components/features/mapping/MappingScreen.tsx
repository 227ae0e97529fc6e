import { Check, Download, Undo2, Upload } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { MappingOfferNotice } from '@/components/release/MappingOfferNotice';
import { TableSettings } from '@/components/release/tables/TableSettings';
import { Badge } from '@/components/ui/Badge';
import { Button, FileButton } from '@/components/ui/Button';
import { Segmented } from '@/components/ui/Field';
import { Confirm } from '@/components/ui/Overlay';
import { Page, PageBody, PageHeader, Toolbar } from '@/components/ui/Page';
import { jsonFileText } from '@/lib/core/format/json';
import { MAPPING_PATH, type Mapping } from '@/lib/core/format/mapping';
import { act } from '@/lib/state/changes';
import { reportFailure } from '@/lib/state/draft';
import { download } from '@/lib/state/files';
import { discardMapping, hasDraftMapping, loadMappingFile, saveMapping } from '@/lib/state/mapping';
import { useRelease } from '@/lib/state/release-context';
import { navigate, useRoute } from '@/lib/state/router';
import { EventsPart } from './EventsPart';
import { FilesPart, ToolsPart } from './FilesPart';
import { EpisodesPart, ManifestPart, TasksPart } from './LinesParts';
import type { PartProps } from './part';

const PARTS = [
  { value: 'tables', label: 'Tables', Part: TableSettings },
  { value: 'tasks', label: 'Tasks', Part: TasksPart },
  { value: 'episodes', label: 'Episodes', Part: EpisodesPart },
  { value: 'events', label: 'Events', Part: EventsPart },
  { value: 'tools', label: 'Tools', Part: ToolsPart },
  { value: 'manifest', label: 'Manifest', Part: ManifestPart },
  { value: 'files', label: 'Files', Part: FilesPart },
] as const;

export function MappingScreen(): ReactNode {
  const release = useRelease();
  const { summary } = release;
  const chosen = useRoute((route) => route.path[0]);
  const [isResetting, setResetting] = useState(false);
  // A second correction must build on the first, even before the release has been read again.
  const [saving, setSaving] = useState<Mapping>();
  const mapping = saving ?? summary.mapping;

  const change: PartProps['change'] = (changes) => {
    const next = { ...mapping, ...changes };
    setSaving(next);
    act('correctMapping', { before: mapping, after: next }, { label: 'Correct the mapping' })
      .catch(reportFailure)
      .finally(() => setSaving((latest) => (latest === next ? undefined : latest)));
  };
  const confirm = (): void => {
    const guessed = summary.tools
      .filter((tool) => tool.writes_inferred)
      .map(({ name, writes }) => [name, writes === true] as const);
    const tools = { writes: { ...Object.fromEntries(guessed), ...mapping.tools?.writes } };
    saveMapping({ ...mapping, ...(guessed.length > 0 && { tools }) }).catch(reportFailure);
  };

  const parts = PARTS.filter(({ value }) => {
    if (value === 'tools') return summary.tools.some(({ declared }) => declared);
    return value === 'tables' ? summary.tables.length > 0 : mapping[value] !== undefined;
  });
  const { value, Part } = parts.find((part) => part.value === chosen) ?? parts[0] ?? PARTS[0];
  const isInferred = summary.inferred.length > 0;
  const isInDraft = hasDraftMapping(release);
  // A declared table's settings are kept as a change to the manifest.
  const isEdited = isInDraft || release.draft.some(({ kind }) => kind === 'table');

  const actions = (
    <>
      {isInDraft && (
        <Button variant="quiet" icon={Undo2} onClick={() => setResetting(true)}>
          Reset
        </Button>
      )}
      <FileButton
        icon={Upload}
        onFiles={([file]) => void loadMappingFile(file).catch(reportFailure)}
      >
        Load
      </FileButton>
      <Button
        icon={Download}
        title="For --map on the command line"
        onClick={() => download(MAPPING_PATH, [jsonFileText(mapping)])}
      >
        Download
      </Button>
      {isInferred && (
        <Button variant="primary" icon={Check} onClick={confirm}>
          Confirm and save
        </Button>
      )}
    </>
  );
  return (
    <Page>
      <PageHeader title="Mapping" actions={actions}>
        {isInferred && <Badge tone="warn">inferred</Badge>}
        {isEdited && <Badge tone="accent">saved in the draft</Badge>}
        {!isInferred && !isEdited && <Badge>as the release declares</Badge>}
      </PageHeader>
      <Toolbar>
        <Segmented
          label="Part"
          value={value}
          choices={parts}
          onChange={(part) => navigate({ screen: 'mapping', path: [part] }, { replace: true })}
        />
        <span className="faint truncate grow">
          A correction applies at once, and never rewrites your files.
        </span>
      </Toolbar>
      <PageBody>
        <MappingOfferNotice />
        <Part mapping={mapping} change={change} />
      </PageBody>
      {isResetting && (
        <Confirm
          title="Reset the mapping?"
          action="Reset"
          onClose={() => setResetting(false)}
          onConfirm={() => void discardMapping().catch(reportFailure)}
        >
          <p>
            Your corrections are discarded, and the release is read as it was when you opened it.
          </p>
        </Confirm>
      )}
    </Page>
  );
}
