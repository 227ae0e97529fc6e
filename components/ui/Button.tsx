import clsx from 'clsx';
import { ChevronDown, type LucideIcon } from 'lucide-react';
import { useRef, type ComponentProps, type ReactNode, type Ref } from 'react';
import styles from './Button.module.css';

interface Look {
  variant?: 'default' | 'primary' | 'quiet';
  large?: boolean;
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
}

export interface ButtonProps extends Look, ComponentProps<'button'> {
  /** It only moves the view, so each click of a double click counts. */
  repeats?: boolean;
}

function classesOf({ variant = 'default', large, label }: Look, className?: string): string {
  return clsx(
    styles.button,
    styles[variant],
    large && styles.large,
    label && styles.iconOnly,
    className,
  );
}

export function Button({
  variant,
  large,
  icon: Icon,
  label,
  repeats,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const classes = classesOf({ variant, large, label }, className);
  return (
    <button
      type="button"
      className={classes}
      aria-label={label}
      title={label}
      data-repeats={repeats ? '' : undefined}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({
  variant,
  large,
  icon: Icon,
  label,
  children,
  ...rest
}: Look & ComponentProps<'a'>): ReactNode {
  const classes = classesOf({ variant, large, label });
  return (
    <a className={classes} aria-label={label} title={label} {...rest}>
      {Icon && <Icon />}
      {children}
    </a>
  );
}

interface FileButtonProps extends Omit<ButtonProps, 'onClick'> {
  onFiles: (files: [File, ...File[]]) => void;
  pick?: 'file' | 'files' | 'folder';
}

export function FileButton({ onFiles, pick = 'file', ...button }: FileButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...button} onClick={() => input.current?.click()} />
      <FileInput ref={input} pick={pick} onFiles={onFiles} />
    </>
  );
}

/** Unseen. A button clicks it. */
export function FileInput({
  ref,
  pick,
  onFiles,
}: Pick<FileButtonProps, 'pick' | 'onFiles'> & { ref: Ref<HTMLInputElement> }): ReactNode {
  return (
    <input
      ref={ref}
      type="file"
      hidden
      multiple={pick === 'files'}
      {...(pick === 'folder' && { webkitdirectory: '' })}
      onChange={({ target }) => {
        const [first, ...others] = target.files ?? [];
        if (first) onFiles([first, ...others]);
        // So that picking the same file again counts as a change.
        target.value = '';
      }}
    />
  );
}

/** Looks like a select, and opens a picker. */
export function ChoiceButton({
  children,
  className,
  ...rest
}: ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" className={clsx(styles.choice, className)} {...rest}>
      <span className="truncate">{children}</span>
      <ChevronDown />
    </button>
  );
}
