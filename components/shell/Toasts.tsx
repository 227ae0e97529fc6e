import { CircleAlert, CircleCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { WithCommands } from '@/components/ui/WithCommands';
import { dismissToast, useToasts } from '@/lib/state/notices';
import styles from './Toasts.module.css';

export function Toasts(): ReactNode {
  const toasts = useToasts((state) => state.toasts);
  return (
    <div className={styles.toasts} role="log" aria-label="Messages">
      {toasts.map(({ id, tone, text, action }) => (
        <div key={id} className={styles.toast} data-tone={tone}>
          {tone === 'ok' ? <CircleCheck className="toned" /> : <CircleAlert className="toned" />}
          <span className="prose grow">
            <WithCommands>{text}</WithCommands>
          </span>
          {action && <Button onClick={action.run}>{action.label}</Button>}
          {tone === 'danger' && (
            <Button variant="quiet" icon={X} label="Dismiss" onClick={() => dismissToast(id)} />
          )}
        </div>
      ))}
    </div>
  );
}
