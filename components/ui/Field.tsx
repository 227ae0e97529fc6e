import clsx from 'clsx';
import { ChevronDown, Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Kbd } from './Badge';
import styles from './Field.module.css';

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return (
    <input
      className={clsx(styles.control, className)}
      spellCheck={false}
      autoComplete="off"
      {...rest}
    />
  );
}

export function TextArea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea className={clsx(styles.control, styles.area, className)} {...rest} />;
}

interface SearchInputProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  className?: string | undefined;
}

export function SearchInput({ label, value, onChange, className }: SearchInputProps): ReactNode {
  return (
    <span className={clsx(styles.search, className)}>
      <Search />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </span>
  );
}

export interface Choice<T extends string> {
  value: T;
  label: string;
}

interface SelectProps<T extends string> {
  label: string;
  value: T;
  choices: readonly (T | Choice<T>)[];
  onChange: (value: T) => void;
  className?: string | undefined;
}

export function Select<T extends string>({
  label,
  value,
  choices,
  onChange,
  className,
}: SelectProps<T>): ReactNode {
  const options = choices.map((choice) =>
    typeof choice === 'string' ? { value: choice, label: choice } : choice,
  );
  // A value that is no longer among the choices must not pass for the first of them.
  if (!options.some((option) => option.value === value)) options.push({ value, label: value });
  return (
    <span className={clsx(styles.select, className)}>
      <select
        className={styles.control}
        aria-label={label}
        value={value}
        onChange={({ target }) => onChange(target.value as T)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Checkbox({ checked, onChange, children }: CheckboxProps): ReactNode {
  return (
    <label className={styles.checkbox}>
      <input
        type="checkbox"
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      <span className="truncate">{children}</span>
    </label>
  );
}

interface SegmentedProps<T extends string> {
  label: string;
  value: T;
  /** `key` is the keyboard key that picks it. */
  choices: readonly (Choice<T> & { key?: string })[];
  onChange: (value: T) => void;
}

export function Segmented<T extends string>({
  label,
  value,
  choices,
  onChange,
}: SegmentedProps<T>): ReactNode {
  return (
    <span role="group" aria-label={label} className={styles.segmented}>
      {choices.map((choice) => (
        <button
          key={choice.value}
          type="button"
          aria-pressed={choice.value === value}
          onClick={() => onChange(choice.value)}
        >
          {choice.label}{' '}
          {choice.key !== undefined && (
            <span aria-hidden>
              <Kbd>{choice.key}</Kbd>
            </span>
          )}
        </button>
      ))}
    </span>
  );
}
