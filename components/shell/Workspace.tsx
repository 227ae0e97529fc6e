import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useUndoCommands } from '@/lib/state/changes';
import { useCommands } from '@/lib/state/commands';
import { useSummary } from '@/lib/state/release-context';
import { HOME } from '@/lib/state/route';
import { navigate, useRoute } from '@/lib/state/router';
import { toggleTheme } from '@/lib/state/theme';
import { EarlierDraftNotice } from './EarlierDraftNotice';
import { ErrorBoundary } from './ErrorBoundary';
import { KeysDialog } from './KeysDialog';
import { Palette } from './Palette';
import { Rail } from './Rail';
import { RAIL_SCREENS, SCREEN_INFO } from './screens';
import { StatusBar } from './StatusBar';
import styles from './Workspace.module.css';

export function Workspace(): ReactNode {
  const { name } = useSummary();
  const screen = useRoute((route) => route.screen);
  const item = useRoute((route) => route.path.at(-1));
  const [dialog, setDialog] = useState<'palette' | 'keys' | null>(null);
  const { title, component: Screen } = SCREEN_INFO[screen];

  useEffect(() => {
    document.title = `${item ?? title} · ${name} · Waybill`;
    return () => {
      document.title = 'Waybill';
    };
  }, [item, title, name]);

  // What was focused has often just been replaced, and Tab would start again from the rail.
  const main = useRef<HTMLElement>(null);
  const isEditing = useRoute((route) => route.params.edit !== undefined);
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus();
  }, [screen, item, isEditing]);

  useUndoCommands();
  useCommands([
    { title: 'Jump to an id or command', keys: ['mod+k'], run: () => setDialog('palette') },
    ...RAIL_SCREENS.map((to) => ({
      title: `Go to ${SCREEN_INFO[to].title}`,
      keys: [`g ${SCREEN_INFO[to].key ?? ''}`],
      run: () => navigate({ screen: to }),
    })),
    {
      title: 'Search this screen',
      keys: ['/'],
      run: () => document.querySelector<HTMLElement>('main [type=search]')?.focus(),
    },
    { title: 'Switch between light and dark', run: toggleTheme },
    { title: 'Open another release', run: () => navigate(HOME, { release: null }) },
    { title: 'List the keys', keys: ['?'], run: () => setDialog('keys') },
  ]);

  return (
    <div className={styles.workspace}>
      <Rail onSearch={() => setDialog('palette')} />
      <main ref={main} className={styles.main} tabIndex={-1}>
        <EarlierDraftNotice />
        <ErrorBoundary key={screen} resetOn={item}>
          <Screen />
        </ErrorBoundary>
      </main>
      <StatusBar onKeys={() => setDialog('keys')} />
      {dialog === 'palette' && (
        <Palette onClose={() => setDialog((open) => (open === 'palette' ? null : open))} />
      )}
      {dialog === 'keys' && <KeysDialog onClose={() => setDialog(null)} />}
    </div>
  );
}
