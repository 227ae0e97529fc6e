import type { ReactNode } from 'react';
import { Kbd } from '@/components/ui/Badge';
import { Dialog } from '@/components/ui/Overlay';
import { useCommandList } from '@/lib/state/commands';
import styles from './KeysDialog.module.css';

const KEY_NAMES = new Map([
  ['ArrowLeft', '←'],
  ['ArrowRight', '→'],
  ['ArrowUp', '↑'],
  ['ArrowDown', '↓'],
]);

export function keyLabel(keys: string): string {
  if (!keys.startsWith('mod+')) return KEY_NAMES.get(keys) ?? keys.replace(' ', ' then ');
  return (
    (/Mac|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl ') +
    keys
      .slice('mod+'.length)
      .replace('+', ' ')
      .replace(/\b\w/g, (first) => first.toUpperCase())
  );
}

export function KeysDialog({ onClose }: { onClose: () => void }): ReactNode {
  const commands = useCommandList(({ groups }) => groups).flat();
  return (
    <Dialog title="Keys" onClose={onClose}>
      <dl className={styles.keys}>
        {commands.map(
          ({ title, keys }) =>
            keys && (
              <div key={title} className="row">
                <dt className="grow">{title}</dt>
                <dd className="row">
                  {keys.map((key) => (
                    <Kbd key={key}>{keyLabel(key)}</Kbd>
                  ))}
                </dd>
              </div>
            ),
        )}
      </dl>
      <p className="faint">
        In a grid, the arrows move, Shift extends the selection, {keyLabel('mod+c')} copies it and
        Enter follows a link. In an editor, Ctrl M lets Tab leave it.
      </p>
    </Dialog>
  );
}
