import { useEffect, type ReactNode } from 'react';
import { ErrorBoundary } from './ErrorBoundary';
import { SCREEN_INFO } from './screens';
import styles from './Workspace.module.css';

/** The Design screen with no release open, and so with no rail. */
export function DesignAlone(): ReactNode {
  const { title, component: Screen } = SCREEN_INFO.design;
  useEffect(() => {
    document.title = `${title} · Waybill`;
    return () => {
      document.title = 'Waybill';
    };
  }, [title]);
  return (
    <main className={styles.main} style={{ height: '100%' }}>
      <ErrorBoundary resetOn={undefined}>
        <Screen />
      </ErrorBoundary>
    </main>
  );
}
