import { Copy, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { ViewLink } from '@/components/release/links';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Segmented } from '@/components/ui/Field';
import { PageBody } from '@/components/ui/Page';
import type { Loaders } from '@/lib/core/acceptance/loaders/loaders';
import { counted } from '@/lib/core/words';
import { copyText, download } from '@/lib/state/files';
import { useRelease } from '@/lib/state/release-context';
import { setParams, useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import styles from './Design.module.css';

const LANGUAGES = [
  { value: 'python', label: 'Python', file: 'load.py' },
  { value: 'sql', label: 'DuckDB SQL', file: 'load.sql' },
  { value: 'node', label: 'Node', file: 'load.mjs' },
] as const;

const FILES_NAMED = 3;
const LINE_SHOWN = 20_000;

/** A line of rows may be megabytes long, which is slow to lay out. */
function shortened(code: string): string {
  const cut = (line: string): string => `${line.slice(0, LINE_SHOWN)}… (Copy gives the rest)`;
  return code
    .split('\n')
    .map((line) => (line.length > LINE_SHOWN ? cut(line) : line))
    .join('\n');
}

export function LoadIt(): ReactNode {
  const answer = useAnswer('loaders', {}, { priority: 'summary' });
  return (
    <PageBody>
      <Answered answer={answer}>{(loaders) => <Loader {...loaders} />}</Answered>
    </PageBody>
  );
}

function Loader({ code, digests, counts, undigested, carried }: Loaders): ReactNode {
  const { draft } = useRelease();
  const chosen = useParam('language');
  const { value, label, file } =
    LANGUAGES.find((language) => language.value === chosen) ?? LANGUAGES[0];
  return (
    <div className="stack">
      <p className="soft">
        Run this code on the release’s folder. A pilot that you generated here must first be{' '}
        <ViewLink view={{ screen: 'export' }}>exported</ViewLink> and unzipped. The code checks{' '}
        {counted(digests, 'digest')} and {counted(counts, 'row count')}, stops at a difference, and
        then loads the tables and tasks.
      </p>
      {undigested > 0 && (
        <Notice tone="warn">
          {counted(undigested, 'file has', 'files have')} no digest in a manifest, so a change there
          can go unseen. An export gives every file one.
        </Notice>
      )}
      {carried.length > 0 && (
        <Notice tone="neutral">
          DuckDB and Arrow would read {carried.slice(0, FILES_NAMED).join(', ')}
          {carried.length > FILES_NAMED &&
            ` and ${counted(carried.length - FILES_NAMED, 'more file')}`}{' '}
          differently, so the code holds the rows as Waybill read them, and stops if the file
          changes.
        </Notice>
      )}
      {draft.length > 0 && (
        <Notice tone="warn">
          This code is for the files as you opened them. For the edited release, export it and open
          the export.
        </Notice>
      )}
      <div className="row wrap">
        <Segmented
          label="Language"
          value={value}
          choices={LANGUAGES}
          onChange={(language) => setParams({ language }, { replace: true })}
        />
        <span className="grow" />
        <Button icon={Copy} onClick={() => copyText(code[value], `the ${label} code`)}>
          Copy
        </Button>
        <Button icon={Download} onClick={() => download(file, [code[value]])}>
          {file}
        </Button>
      </div>
      <pre className={styles.code} role="region" aria-label={`${label} code`} tabIndex={0}>
        {shortened(code[value])}
      </pre>
    </div>
  );
}
