import { omit } from '@/lib/core/collections';
import type { Mapping } from '@/lib/core/format/mapping';

export interface PartProps {
  mapping: Mapping;
  /** Takes whole sections of the mapping, and saves what differs in them. */
  change: (changes: Partial<Mapping>) => void;
}

/** A copy with one member set or, for the empty string that stands for "none" in a menu, removed. */
export function withMember<T>(
  record: Readonly<Record<string, T>> | undefined,
  name: string,
  value: T | '',
): Record<string, T> {
  return value === '' ? omit(record ?? {}, [name]) : { ...record, [name]: value };
}

export function none(label: string): { value: ''; label: string } {
  return { value: '', label };
}
