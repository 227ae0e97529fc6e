import {
  ChevronDown,
  FileJson,
  FilePlus,
  FolderInput,
  ScanSearch,
  Sparkles,
  Trash2,
  type LucideIcon,
} from 'lucide-react';
import { useContext, useState, type ReactNode } from 'react';
import { Button, FileButton } from '@/components/ui/Button';
import { Spinner } from '@/components/ui/Feedback';
import { Confirm, Popover } from '@/components/ui/Overlay';
import { PageBody, Section } from '@/components/ui/Page';
import { jsonFileText } from '@/lib/core/format/json';
import { defaultSpec, DOMAINS } from '@/lib/core/generate/domains';
import { reportFailure } from '@/lib/state/draft';
import { readPickedText } from '@/lib/state/files';
import { ReleaseContext } from '@/lib/state/release-context';
import { removeSpec, useSavedSpecs, type SavedSpec } from '@/lib/state/saved-specs';
import { ask } from '@/lib/state/use-answer';
import { startSpec } from '@/lib/state/working-spec';
import styles from './Design.module.css';

/** In place of the form, until there is a spec. */
export function Starts(): ReactNode {
  return (
    <PageBody>
      <Section title="Start a spec">
        <p className="soft">
          A spec says what you need. Waybill generates a pilot from it, and later measures any
          delivery against it.
        </p>
        <div className={styles.firstStarts}>
          <StartList onStart={startSpec} />
        </div>
      </Section>
    </PageBody>
  );
}

export function StartMenu(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const start: typeof startSpec = (text, savedAs) => {
    setOpen(false);
    startSpec(text, savedAs);
  };
  const trigger = (
    <Button>
      Start from
      <ChevronDown />
    </Button>
  );
  return (
    <Popover label="Start from" trigger={trigger} open={isOpen} onOpenChange={setOpen}>
      <StartList onStart={start} />
    </Popover>
  );
}

function StartList({ onStart }: { onStart: typeof startSpec }): ReactNode {
  const release = useContext(ReleaseContext);
  const saved = useSavedSpecs() ?? [];
  const [isMeasuring, setMeasuring] = useState(false);
  const startWith = (text: Promise<string>): void => {
    text.then((read) => onStart(read), reportFailure).finally(() => setMeasuring(false));
  };
  return (
    <div className={styles.starts}>
      {DOMAINS.map(({ name, title, summary }) => (
        <Start
          key={name}
          icon={Sparkles}
          title={title}
          onClick={() => onStart(jsonFileText(defaultSpec(name)))}
        >
          {summary}
        </Start>
      ))}
      {release && (
        <Start
          icon={ScanSearch}
          title="The open release"
          onClick={() => {
            setMeasuring(true);
            startWith(ask(release, 'specOfRelease', {}));
          }}
        >
          {isMeasuring ? <Spinner /> : 'Ask for its tables, columns, links and mix of tasks.'}
        </Start>
      )}
      <Start icon={FilePlus} title="A blank spec" onClick={() => onStart('{}\n')}>
        For another business: no domain, and for acceptance alone.
      </Start>
      {saved.length > 0 && <h3 className="faint">Saved in this browser</h3>}
      {saved.map((spec) => (
        <Saved key={spec.name} spec={spec} onOpen={() => onStart(spec.text, spec.name)} />
      ))}
      <div>
        <FileButton icon={FolderInput} onFiles={([file]) => startWith(readPickedText(file))}>
          Load a spec.json
        </FileButton>
      </div>
    </div>
  );
}

interface StartProps {
  icon: LucideIcon;
  title: string;
  onClick: () => void;
  children?: ReactNode;
}

function Start({ icon: Icon, title, onClick, children }: StartProps): ReactNode {
  return (
    <button type="button" className={styles.start} onClick={onClick}>
      <Icon className="faint" />
      <span className="grow">
        <strong>{title}</strong> <span className="faint">{children}</span>
      </span>
    </button>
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
          The saved spec is removed from this browser. Releases made from it keep their own copy.
        </Confirm>
      )}
    </div>
  );
}
