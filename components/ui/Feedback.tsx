import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './Button';
import styles from './Feedback.module.css';
import type { Tone } from './tone';
import { useLate } from './use-late';
import { WithCommands } from './WithCommands';

const ICONS: Partial<Record<Tone, LucideIcon>> = {
  ok: CircleCheck,
  warn: TriangleAlert,
  danger: CircleAlert,
};

interface NoticeProps {
  tone?: Tone;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = 'neutral', actions, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone] ?? Info;
  return (
    <div className={styles.notice} data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon />
      <div className={styles.noticeText}>
        <WithCommands>{children}</WithCommands>
      </div>
      {actions && <div className={styles.noticeActions}>{actions}</div>}
    </div>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, actions }: EmptyStateProps): ReactNode {
  return (
    <div className={styles.empty}>
      <Icon />
      <h2>{title}</h2>
      <p className="soft">{children}</p>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className={styles.spinner} />;
}

export function Loading({ children = 'Loading' }: { children?: ReactNode }): ReactNode {
  const isShown = useLate(true);
  return (
    <div className={styles.loading} role="status">
      {isShown && (
        <>
          <Spinner />
          {children}
        </>
      )}
    </div>
  );
}

interface ProgressBarProps {
  label: string;
  fraction?: number | undefined;
  onCancel?: () => void;
}

export function ProgressBar({ label, fraction, onCancel }: ProgressBarProps): ReactNode {
  const percent = fraction === undefined ? undefined : Math.round(fraction * 100);
  return (
    <div className={styles.progress}>
      <div className="grow">
        <div className="truncate soft">{label}</div>
        <div className={styles.track} role="progressbar" aria-label={label} aria-valuenow={percent}>
          <div
            className={percent === undefined ? styles.sweep : styles.fill}
            style={{ width: `${percent ?? 30}%` }}
          />
        </div>
      </div>
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
    </div>
  );
}
