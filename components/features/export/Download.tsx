import { FileArchive, FileCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { CodeBlock } from '@/components/ui/CodeBlock';
import { Notice, ProgressBar } from '@/components/ui/Feedback';
import { Card, Section } from '@/components/ui/Page';
import { MANIFEST_PATH, SIGNATURE_PATH } from '@/lib/core/format/manifest';
import type { ExportResult } from '@/lib/core/release/export';
import { copyText, download } from '@/lib/state/files';
import { useRelease } from '@/lib/state/release-context';
import { DEFAULT_IDENTITY, useSigningKey } from '@/lib/state/signing-key';
import { ask, useAnswer } from '@/lib/state/use-answer';
import { useJob } from '@/lib/state/use-job';

const CHECK_FILES = `jq -r '.files[] | "\\(.sha256)  \\(.path)"' manifest.json | sha256sum --check`;

interface Exported {
  result: ExportResult;
  what: 'zip' | 'manifest';
  /** The reading and the key that it was made from. */
  from: string;
}

export function Download(): ReactNode {
  const release = useRelease();
  const held = useSigningKey((state) => state.key);
  const key = held?.signing;
  const job = useJob();
  const [exported, setExported] = useState<Exported>();
  const from = `${release.revision} ${held?.fingerprint ?? ''}`;

  const exportZip = (): void =>
    job.run('Writing the zip', async (controls) => {
      const { zip, ...result } = await ask(release, 'exportZip', { key }, controls);
      const slug = release.summary.name
        .toLowerCase()
        .replace(/[^\p{L}\p{N}]+/gu, '-')
        .replace(/^-|-$/g, '');
      download(`${slug || 'release'}-${result.releaseId}.zip`, zip);
      setExported({ result, what: 'zip', from });
    });
  const exportManifest = (): void =>
    job.run('Hashing the files', async (controls) => {
      const result = await ask(release, 'exportManifest', { key }, controls);
      download(MANIFEST_PATH, [result.manifest]);
      if (result.signature) download(SIGNATURE_PATH, [result.signature]);
      setExported({ result, what: 'manifest', from });
    });

  return (
    <Section title="Download">
      <Card padded>
        {job.progress ? (
          <ProgressBar {...job.progress} onCancel={job.cancel} />
        ) : (
          <div className="row wrap">
            <Button variant="primary" icon={FileArchive} onClick={exportZip}>
              {key ? 'Export signed zip' : 'Export zip without signing'}
            </Button>
            <Button icon={FileCheck} onClick={exportManifest}>
              {key ? 'Only the manifest and signature' : 'Only the manifest'}
            </Button>
          </div>
        )}
        {job.error !== null && <Notice tone="danger">{job.error}</Notice>}
        {exported?.from === from && !job.progress && job.error === null && (
          <Outcome {...exported} />
        )}
      </Card>
    </Section>
  );
}

function Outcome({ result, what }: Exported): ReactNode {
  const { origin } = useRelease().summary;
  const identity = useSigningKey((state) => state.identity) || DEFAULT_IDENTITY;
  const differing =
    useAnswer('exportPlan', {}).data?.files.filter(({ state }) => state !== 'same') ?? [];
  const name = /^[\w.@+-]+$/.test(identity) ? identity : `'${identity.replaceAll("'", "'\\''")}'`;
  const verify = `ssh-keygen -Y verify -f allowed_signers -I ${name} -n waybill -s manifest.json.sig < manifest.json\n`;
  return (
    <>
      <Notice tone="ok">
        Exported <code>{result.releaseId}</code>, {result.signature ? 'signed' : 'not signed'}.
        {result.unchanged && ' Nothing changed, so it keeps its id.'}
      </Notice>
      {what === 'manifest' && (differing.length > 0 || origin === 'tau2') && (
        <Notice tone="warn">
          This manifest describes{' '}
          {origin === 'tau2' ? 'the converted files' : differing.map(({ path }) => path).join(', ')}{' '}
          as the zip would hold them, so it will not match the files that you opened.
        </Notice>
      )}
      <p className="soft">A buyer can check it with stock tools, inside the unzipped folder:</p>
      <CodeBlock onCopy={(text) => copyText(text, 'the commands')}>
        {(result.signature ? verify : '') + CHECK_FILES}
      </CodeBlock>
    </>
  );
}
