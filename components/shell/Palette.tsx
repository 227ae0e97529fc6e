import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { matchesSearch } from '@/components/release/ListAndDetail';
import { Kbd } from '@/components/ui/Badge';
import { Dialog } from '@/components/ui/Overlay';
import { useDebounced } from '@/components/ui/use-debounced';
import { targetLabel } from '@/lib/core/records/ids';
import { useCommandList } from '@/lib/state/commands';
import { navigate } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { targetView } from '@/lib/state/views';
import { keyLabel } from './KeysDialog';
import styles from './Palette.module.css';

const TYPING_PAUSE_MS = 80;

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [text, setText] = useState('');
  const [chosen, setChosen] = useState('');
  const settled = useDebounced(text, TYPING_PAUSE_MS);
  const ids = useAnswer('searchIds', { text: settled }, { keepPrevious: true });
  const commands = useCommandList(({ groups }) => groups).flat();

  const entries = [
    ...commands
      .filter(({ title, keys }) => matchesSearch(text, title) && !keys?.includes('mod+k'))
      .map(({ title, keys, run }) => ({
        id: title,
        title,
        note: keys?.[0] && <Kbd>{keyLabel(keys[0])}</Kbd>,
        run,
      })),
    ...(ids.data ?? [])
      .filter((target) => matchesSearch(text, targetLabel(target)))
      .map((target) => ({
        id: JSON.stringify(target),
        title: targetLabel(target),
        note: target.kind === 'record' ? target.table : target.kind,
        run: () => navigate(targetView(target)),
      })),
  ];
  const isSearching = ids.loading || settled !== text;

  // Enter that comes before the answer waits for it.
  const [isWaiting, setWaiting] = useState(false);
  const choose = useEffectEvent(() => {
    setWaiting(false);
    if (!entries[0]) return;
    onClose();
    entries[0].run();
  });
  useEffect(() => {
    if (isWaiting && !isSearching) choose();
  }, [isWaiting, isSearching]);

  return (
    <Dialog title="Jump to an id or command" bare onClose={onClose}>
      <Command
        label="Jump to an id or command"
        className={styles.palette}
        shouldFilter={false}
        value={entries.find(({ id }) => id === chosen)?.id ?? entries[0]?.id ?? ''}
        onValueChange={setChosen}
      >
        <div className={styles.input}>
          <Search className="faint" />
          <Command.Input
            value={text}
            onValueChange={setText}
            onKeyDown={({ key }) => setWaiting(key === 'Enter' && entries.length === 0)}
            placeholder="A record, task, policy, episode or command"
          />
        </div>
        <Command.List className={styles.list}>
          {entries.map(({ id, title, note, run }) => (
            <Command.Item
              key={id}
              value={id}
              className={styles.item}
              onSelect={() => {
                onClose();
                run();
              }}
            >
              <span className="truncate grow">{title}</span>
              <span className="faint">{note}</span>
            </Command.Item>
          ))}
          {entries.length === 0 && (
            <p className={styles.none}>
              {ids.error ?? (isSearching ? 'Searching…' : 'No id or command holds that text.')}
            </p>
          )}
        </Command.List>
      </Command>
    </Dialog>
  );
}
