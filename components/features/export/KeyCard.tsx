import { Download, KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { CodeBlock } from '@/components/ui/CodeBlock';
import { Notice } from '@/components/ui/Feedback';
import { Checkbox, Input } from '@/components/ui/Field';
import { Confirm } from '@/components/ui/Overlay';
import { Card } from '@/components/ui/Page';
import { messageOf } from '@/lib/core/errors';
import { allowedSignersLine } from '@/lib/core/signing/allowed-signers';
import { formatPrivateKey, signCommand } from '@/lib/core/signing/private-key';
import { copyText, download } from '@/lib/state/files';
import {
  DEFAULT_IDENTITY,
  forgetKey,
  rememberKey,
  useSigningKey,
  type HeldKey,
} from '@/lib/state/signing-key';
import { useJob } from '@/lib/state/use-job';
import styles from './Export.module.css';

export function KeyCard({ held }: { held: HeldKey }): ReactNode {
  const { signing, fileName, fingerprint, isRemembered } = held;
  const job = useJob();
  const [isAsking, setAsking] = useState(false);
  const remove = (): void => job.run('Removing the key', forgetKey);
  const head = (
    <>
      <KeyRound className="faint" />
      <strong className="truncate">
        {fileName ?? (isRemembered ? 'Remembered key' : 'New key')}
      </strong>
      <Badge>Ed25519</Badge>
      <span className="grow" />
      <Button variant="quiet" onClick={isRemembered ? () => setAsking(true) : remove}>
        Remove
      </Button>
    </>
  );
  return (
    <Card head={head} padded>
      <code className="prose soft">{fingerprint}</code>
      {signing && 'seed' in signing && fileName === null && (
        <Notice
          tone="warn"
          actions={
            <Button
              icon={Download}
              onClick={() => download('waybill-key', [formatPrivateKey(signing)])}
            >
              Private key
            </Button>
          }
        >
          {isRemembered
            ? 'Once this tab closes, it can no longer be downloaded.'
            : 'It is lost when this tab closes. Download it to sign later releases.'}
        </Notice>
      )}
      {signing && (
        <div>
          <Checkbox
            checked={isRemembered}
            onChange={(wanted) => job.run('Storing the key', () => rememberKey(held, wanted))}
          >
            Remember it in this browser
          </Checkbox>
          <p className="faint">
            Pages at this address can then sign with it, but cannot read it. Backups leave it out.
          </p>
        </div>
      )}
      {job.error !== null && <Notice tone="danger">{job.error}</Notice>}
      {!signing && (
        <>
          <Notice>
            This key has a passphrase, which Waybill does not ask for. Export unsigned, unzip, and
            run this beside manifest.json:
          </Notice>
          <CodeBlock onCopy={(text) => copyText(text, 'the command')}>
            {signCommand(fileName ?? 'KEY')}
          </CodeBlock>
        </>
      )}
      <BuyerLine held={held} />
      {isAsking && (
        <Confirm
          title="Remove this key?"
          action="Remove it"
          onConfirm={remove}
          onClose={() => setAsking(false)}
        >
          <p>Unless you have its private key file, you can never sign with it again.</p>
        </Confirm>
      )}
    </Card>
  );
}

function BuyerLine({ held }: { held: HeldKey }): ReactNode {
  const identity = useSigningKey((state) => state.identity);
  let line: string | undefined;
  let problem: string | undefined;
  try {
    line = `${allowedSignersLine(identity || DEFAULT_IDENTITY, held.publicKey)}\n`;
  } catch (error) {
    problem = messageOf(error);
  }
  return (
    <div className={styles.buyer}>
      <label htmlFor="identity" className="soft">
        For the buyer: your name and public key, to send apart from the release
      </label>
      <div className="row">
        <Input
          id="identity"
          placeholder={DEFAULT_IDENTITY}
          value={identity}
          onChange={({ target }) => useSigningKey.setState({ identity: target.value })}
        />
        <Button
          icon={Download}
          disabled={line === undefined}
          onClick={() => download('allowed_signers', [line ?? ''])}
        >
          allowed_signers
        </Button>
      </div>
      {problem !== undefined && <Notice tone="danger">{problem}</Notice>}
    </div>
  );
}
