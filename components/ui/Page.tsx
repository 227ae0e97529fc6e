import clsx from 'clsx';
import { useId, type ComponentProps, type ReactNode } from 'react';
import styles from './Page.module.css';

/** Fills its pane: bars at the top, and one child that takes the rest. */
export function Page({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.page}>{children}</div>;
}

interface PageHeaderProps {
  title: ReactNode;
  /** Shown before the title, as the way back. */
  before?: ReactNode;
  children?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ title, before, children, actions }: PageHeaderProps): ReactNode {
  return (
    <header className={styles.header}>
      {before}
      <h1 className="truncate">{title}</h1>
      <div className={styles.about}>{children}</div>
      {actions}
    </header>
  );
}

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.toolbar}>{children}</div>;
}

/** Notices above a view that scrolls by itself. Without any, it takes no room. */
export function NoticeBar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.notices}>{children}</div>;
}

export function PageBody({
  children,
  narrow,
}: {
  children: ReactNode;
  narrow?: boolean;
}): ReactNode {
  return (
    // Focusable, so that it can be scrolled by keyboard.
    <div className={styles.body} tabIndex={0}>
      <div className={clsx(styles.content, narrow && styles.narrow)}>{children}</div>
    </div>
  );
}

/** Side by side where the page is wide enough, and one under the other where it is not. */
export function Columns({
  children,
  weighted,
}: {
  children: ReactNode;
  weighted?: boolean;
}): ReactNode {
  return <div className={clsx(styles.columns, weighted && styles.weighted)}>{children}</div>;
}

export function Column({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.column}>{children}</div>;
}

interface SectionProps {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, note, actions, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section className={styles.section} aria-labelledby={id}>
      <div className={styles.sectionHead}>
        <h2 id={id}>{title}</h2>
        <span className="faint grow">{note}</span>
        {actions}
      </div>
      {children}
    </section>
  );
}

interface CardProps extends ComponentProps<'div'> {
  head?: ReactNode;
  padded?: boolean;
}

export function Card({ head, padded, className, children, ...rest }: CardProps): ReactNode {
  return (
    <div className={clsx(styles.card, className)} {...rest}>
      {head && <div className={styles.cardHead}>{head}</div>}
      {padded ? <div className={styles.cardBody}>{children}</div> : children}
    </div>
  );
}

/** A label over each value, in a row that wraps. Null values are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const shown = Object.entries(facts).filter(
    ([, value]) => value !== null && value !== undefined && value !== false,
  );
  if (shown.length === 0) return null;
  return (
    <dl className={styles.facts}>
      {shown.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
