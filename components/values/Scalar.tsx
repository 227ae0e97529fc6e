import type { ReactNode } from 'react';
import { stringifyJson, type Json } from '@/lib/core/format/json';
import { formatMoney } from '@/lib/core/format/money';
import styles from './values.module.css';

const MAX_SHOWN = 20_000;

/** Stands for the absence of an ordinary value, and looks like no text that a cell could hold. */
export function Special({ children }: { children: string }): ReactNode {
  return <span className={styles.special}>{children}</span>;
}

interface ScalarProps {
  value: Json;
  /** Shows an integer as money, with the integer beside it. */
  currency?: string | undefined;
}

/** Any value on one line, with null, NaN, the empty string and the text "null" told apart. */
export function Scalar({ value, currency }: ScalarProps): ReactNode {
  if (value === null) return <Special>null</Special>;
  if (value === '') return <Special>empty</Special>;
  if (typeof value === 'number' && !Number.isFinite(value))
    return <Special>{String(value)}</Special>;
  // JSON text drops the sign of a zero.
  if (Object.is(value, -0)) return <span className={styles.literal}>-0</span>;
  if (typeof value === 'string') {
    if (value.length > MAX_SHOWN) {
      return (
        <>
          {value.slice(0, MAX_SHOWN)}{' '}
          <Special>{`${value.length - MAX_SHOWN} more characters`}</Special>
        </>
      );
    }
    return value.trim() === value ? value : <span className={styles.spaced}>{value}</span>;
  }
  const money = formatMoney(value, currency);
  if (money === undefined)
    return (
      <span className={styles.literal}>
        {stringifyJson(value, { spaced: true }).slice(0, MAX_SHOWN)}
      </span>
    );
  return (
    <span>
      <span className="number">{money}</span>{' '}
      <span className="faint number">({stringifyJson(value)})</span>
    </span>
  );
}
