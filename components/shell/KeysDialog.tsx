import type { ReactNode } from 'react';
import { create } from 'zustand';
import { Kbd } from '@/components/ui/Badge';
import { Dialog } from '@/components/ui/Overlay';
import { useCommandList, useCommands, type Command } from '@/lib/state/commands';
import styles from './KeysDialog.module.css';

const KEY_NAMES = new Map([
  ['ArrowLeft', '←'],
  ['ArrowRight', '→'],
  ['ArrowUp', '↑'],
  ['ArrowDown', '↓'],
]);

export function keyLabel(keys: string): string {
  if (!keys.startsWith('mod+'))
    return KEY_NAMES.get(keys) ?? keys.replace(' ', ' then ').replace('+', ' ');
  return (
    (/Mac|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl ') +
    keys
      .slice('mod+'.length)
      .replace('+', ' ')
      .replace(/\b\w/g, (first) => first.toUpperCase())
  );
}

type KeyLine = Pick<Command, 'title' | 'keys'>;

/** The keys that controls handle themselves, which are therefore no commands. */
const CONTROL_KEYS: Record<string, KeyLine[]> = {
  'In a grid': [
    { title: 'Move', keys: ['Arrows', 'PgUp', 'PgDn', 'Home', 'End'] },
    { title: 'Move to the edge', keys: ['mod+arrows'] },
    { title: 'Extend the selection', keys: ['Shift+Arrows'] },
    { title: 'Select all, and copy', keys: ['mod+a', 'mod+c'] },
    { title: 'Follow the link, or open the row', keys: ['Enter'] },
    { title: 'On a heading: resize the column', keys: ['Shift+←', 'Shift+→'] },
  ],
  'In an editor': [
    { title: 'Leave it', keys: ['Esc Tab'] },
    { title: 'Complete a name', keys: ['Ctrl+Space'] },
    { title: 'Show what a name stands for', keys: ['mod+i'] },
    { title: 'Next and previous problem', keys: ['F8', 'Shift+F8'] },
    { title: 'Find', keys: ['mod+f'] },
  ],
  'In a dialog, menu or picker': [
    { title: 'Choose', keys: ['ArrowUp', 'ArrowDown', 'Enter'] },
    { title: 'Close it', keys: ['Esc'] },
  ],
  'On the line between two panes': [{ title: 'Resize them', keys: ['Arrows'] }],
};

const useIsListing = create<boolean>(() => false);

export function showKeys(): void {
  useIsListing.setState(true);
}

/** Lists the keys on `?`, with or without an open release. */
export function Keys(): ReactNode {
  useCommands([{ title: 'List the keys', keys: ['?'], run: showKeys }], { isGlobal: true });
  return useIsListing() && <KeysDialog onClose={() => useIsListing.setState(false)} />;
}

function KeysDialog({ onClose }: { onClose: () => void }): ReactNode {
  const commands = useCommandList(({ groups }) => groups)
    .flat()
    .filter(({ keys }) => keys);
  const isJump = ({ keys }: Command): boolean => keys?.[0]?.startsWith('g ') === true;
  const sections: Record<string, KeyLine[]> = {
    'On this screen': commands.filter(({ isGlobal }) => !isGlobal),
    Everywhere: commands.filter((command) => command.isGlobal && !isJump(command)),
    Screens: commands.filter(isJump),
    ...CONTROL_KEYS,
  };
  return (
    <Dialog title="Keys" wide onClose={onClose}>
      {/* Focusable, so that it can be scrolled by keyboard. */}
      <div className={styles.sections} tabIndex={0}>
        {Object.entries(sections).map(
          ([heading, lines]) =>
            lines.length > 0 && <KeyList key={heading} heading={heading} lines={lines} />,
        )}
      </div>
    </Dialog>
  );
}

function KeyList({ heading, lines }: { heading: string; lines: KeyLine[] }): ReactNode {
  return (
    <section aria-label={heading}>
      <h3 className="faint">{heading}</h3>
      <dl>
        {lines.map(({ title, keys = [] }) => (
          <div key={title} className={styles.line}>
            <dt className="grow">{title}</dt>
            {keys.map((key) => (
              <dd key={key}>
                <Kbd>{keyLabel(key)}</Kbd>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}
