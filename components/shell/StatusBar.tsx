import { Keyboard, Moon, Pencil, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { ViewLink } from '@/components/release/links';
import { Spinner } from '@/components/ui/Feedback';
import { counted } from '@/lib/core/words';
import { useActivity } from '@/lib/state/activity';
import { useRelease } from '@/lib/state/release-context';
import { toggleTheme, useTheme } from '@/lib/state/theme';
import styles from './StatusBar.module.css';

export function StatusBar({ onKeys }: { onKeys: () => void }): ReactNode {
  const { summary, draft } = useRelease();
  const isBusy = useActivity(({ pending }) => pending > 0);
  const isDark = useTheme(({ theme }) => theme === 'dark');
  return (
    <footer className={styles.bar} data-busy={isBusy}>
      {summary.id !== null && <span className="truncate">{summary.id}</span>}
      {draft.length === 0 ? (
        <span>No edits</span>
      ) : (
        <ViewLink view={{ screen: 'export' }}>
          <Pencil />
          Draft: {counted(draft.length, 'edit')}, saved in this browser
        </ViewLink>
      )}
      <div className="grow" />
      {isBusy && (
        <span className={styles.busy}>
          <Spinner />
          Working
        </span>
      )}
      <button type="button" onClick={onKeys}>
        <Keyboard />
        Keys
      </button>
      <button type="button" onClick={toggleTheme}>
        {isDark ? <Sun /> : <Moon />}
        {isDark ? 'Light' : 'Dark'}
      </button>
    </footer>
  );
}
