import { useMemo, useState, type ReactNode } from 'react';
import { CheckedEditor } from '@/components/editor/CheckedEditor';
import { editorSchema } from '@/components/editor/editor-schema';
import { jsonIssues, schemaIssues } from '@/components/editor/issues';
import { Answered } from '@/components/release/Answered';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Dialog } from '@/components/ui/Overlay';
import { useRemembered } from '@/components/ui/use-remembered';
import type { NotePlace } from '@/lib/core/debug/handoffs';
import { parseObject } from '@/lib/core/files/entries';
import { handoffManifestSchema } from '@/lib/core/format/handoff-manifest';
import { stringifyJson } from '@/lib/core/format/json';
import { indentJson } from '@/lib/core/format/layout-json';
import { updateDraft } from '@/lib/state/draft';
import { toast } from '@/lib/state/notices';
import { useRelease } from '@/lib/state/release-context';
import { useTheme } from '@/lib/state/theme';
import { ask, useAnswer } from '@/lib/state/use-answer';
import { useJob } from '@/lib/state/use-job';
import styles from './Episodes.module.css';

const NOTE_JSON_SCHEMA = editorSchema(handoffManifestSchema);

export function HandoffDialog({
  episodeId,
  seq,
  onClose,
}: NotePlace & { onClose: () => void }): ReactNode {
  const release = useRelease();
  const theme = useTheme((state) => state.theme);
  const [now] = useState(() => new Date().toISOString().replace(/\.\d+/, ''));
  const drafted = useAnswer('draftHandoff', { episodeId, seq, now });
  // A stray Escape closes the dialog, and must not lose what was typed.
  const [typed, setTyped] = useRemembered<string | null>(
    `handoff ${release.fingerprint} ${episodeId} ${seq}`,
    null,
  );
  const text = typed ?? indentJson(stringifyJson(drafted.data));
  const issues = useMemo(
    () => jsonIssues(text, (value) => schemaIssues(handoffManifestSchema, value)),
    [text],
  );
  const job = useJob();

  const keep = (): void =>
    job.run('Saving', async () => {
      await updateDraft({
        put: [await ask(release, 'handoffEdit', { episodeId, seq, manifest: parseObject(text) })],
      });
      setTyped(null);
      toast('Saved the handoff note to the draft');
      onClose();
    });
  const actions = (
    <>
      <Button onClick={onClose}>Close</Button>
      <Button
        variant="primary"
        disabled={issues.length > 0 || job.progress !== null}
        onClick={keep}
      >
        Keep the note
      </Button>
    </>
  );
  return (
    <Dialog wide title="Write a handoff from here" onClose={onClose} actions={actions}>
      <p className="soft">
        Drafted from the events so far. Add what only you know, above all the rationale.
      </p>
      <div className={styles.noteEditor}>
        <Answered answer={drafted}>
          {() => (
            <CheckedEditor
              label="The handoff note as JSON"
              language="json"
              theme={theme}
              value={text}
              onChange={setTyped}
              issues={issues}
              schema={NOTE_JSON_SCHEMA}
              allClear="It fits the schema."
            />
          )}
        </Answered>
      </div>
      {job.error !== null && <Notice tone="danger">{job.error}</Notice>}
    </Dialog>
  );
}
