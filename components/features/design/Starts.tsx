import {
  ChevronDown,
  FileJson,
  FilePlus,
  FolderInput,
  ScanSearch,
  Sparkles,
  Trash2,
} from 'lucide-react';
import { useContext, useState, type ReactNode } from 'react';
import { Button, FileButton } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Confirm, Dialog } from '@/components/ui/Overlay';
import { PageBody, Section } from '@/components/ui/Page';
import { isDomainFile, isDomainPath } from '@/lib/core/authoring/domain/spec-domain';
import { jsonFileText, type Json } from '@/lib/core/format/json';
import { defaultSpec, DOMAINS } from '@/lib/core/generate/domains';
import { reportFailure } from '@/lib/state/draft';
import { readPickedText } from '@/lib/state/files';
import { ReleaseContext } from '@/lib/state/release-context';
import { removeSpec, useSavedSpecs, type SavedSpec } from '@/lib/state/saved-specs';
import { ask } from '@/lib/state/use-answer';
import { openDomain, openSavedSpec, startDomain, startSpec } from '@/lib/state/working-spec';
import { OwnDomainStarts } from './OwnDomainStarts';
import { Start, StartGroup } from './Start';

/** In place of the form, until there is a spec. */
export function Starts(): ReactNode {
  return (
    <PageBody>
      <Section title="Start a spec">
        <p className="soft">
          A spec says what you need, and its domain describes the business. Waybill generates a
          pilot from them, and later measures any delivery against the spec.
        </p>
        <StartList onStarted={() => undefined} />
      </Section>
    </PageBody>
  );
}

/** In place of the domain's form, while the spec has none. */
export function DomainStarts({ named }: { named: Json | undefined }): ReactNode {
  const open = ([file]: [File, ...File[]]): void =>
    void readPickedText(file).then((text) => startDomain(text, { keepsSpec: true }), reportFailure);
  return (
    <PageBody narrow>
      <Section title="Give this spec a domain">
        <p className="soft">
          A domain is one file that describes a business: its tables, tools, rules and jobs. Waybill
          makes tasks from it.
        </p>
        {isDomainPath(named) && <Notice>{`The spec names ${named}. Open that file here.`}</Notice>}
        <OwnDomainStarts title="Start from" onStart={startDomain} keepsSpec />
        <div>
          <FileButton icon={FolderInput} onFiles={open}>
            Open a domain file
          </FileButton>
        </div>
      </Section>
    </PageBody>
  );
}

export function StartMenu(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>
        Start from
        <ChevronDown />
      </Button>
      {isOpen && (
        <Dialog title="Start from" wide onClose={close}>
          <StartList onStarted={close} />
        </Dialog>
      )}
    </>
  );
}

function StartList({ onStarted }: { onStarted: () => void }): ReactNode {
  const release = useContext(ReleaseContext);
  const saved = useSavedSpecs() ?? [];
  const closing =
    <Given extends unknown[]>(start: (...given: Given) => void) =>
    (...given: Given): void => {
      onStarted();
      start(...given);
    };
  const begin = closing(startSpec);
  const open = async (file: File): Promise<void> => {
    const text = await readPickedText(file);
    if (isDomainFile(file.name, text)) await openDomain(text);
    else startSpec(text);
    onStarted();
  };
  return (
    <>
      {saved.length > 0 && (
        <StartGroup title="Saved in this browser">
          {saved.map((spec) => (
            <Saved key={spec.name} spec={spec} onOpen={() => closing(openSavedSpec)(spec)} />
          ))}
        </StartGroup>
      )}
      <StartGroup title="A built-in domain, which you can change">
        {DOMAINS.map(({ name, title, summary }) => (
          <Start
            key={name}
            icon={Sparkles}
            title={title}
            onClick={() => begin(jsonFileText(defaultSpec(name)))}
          >
            {summary}
          </Start>
        ))}
      </StartGroup>
      <OwnDomainStarts title="A domain of your own" onStart={closing(startDomain)} />
      <StartGroup title="A spec alone, to accept a delivery against">
        <Start icon={FilePlus} title="A blank spec" onClick={() => begin('{}\n')}>
          Ask for tables, tools and a mix of tasks.
        </Start>
        {release && (
          <Start
            icon={ScanSearch}
            title="The open release"
            onClick={() => ask(release, 'specOfRelease', {}).then(begin)}
          >
            Ask for its tables, columns, links and mix of tasks.
          </Start>
        )}
      </StartGroup>
      <div>
        <FileButton icon={FolderInput} onFiles={([file]) => void open(file).catch(reportFailure)}>
          Open a spec or a domain file
        </FileButton>
      </div>
    </>
  );
}

function Saved({ spec, onOpen }: { spec: SavedSpec; onOpen: () => void }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <div className="row">
      <Start icon={FileJson} title={spec.name} onClick={onOpen} />
      <Button
        variant="quiet"
        icon={Trash2}
        label={`Delete ${spec.name}`}
        onClick={() => setAsking(true)}
      />
      {isAsking && (
        <Confirm
          title={`Delete ${spec.name}?`}
          action="Delete"
          onConfirm={() => void removeSpec(spec).catch(reportFailure)}
          onClose={() => setAsking(false)}
        >
          It is removed from this browser. Releases made from it keep their own copy.
        </Confirm>
      )}
    </div>
  );
}
