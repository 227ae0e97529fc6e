import { createContext, useContext, useMemo, type ReactNode } from 'react';
import type { Writes } from '@/lib/core/authoring/domain/additions';
import { itemsAt } from '@/lib/core/authoring/domain/outline';
import { omit } from '@/lib/core/collections';
import { isJsonObject, jsonEqual, type Json, type JsonObject } from '@/lib/core/format/json';
import { isWithin, valueAt, type JsonPath } from '@/lib/core/format/json-tree';
import type { ShapeProblem } from '@/lib/core/format/values';

/** The form keeps nothing of its own: each control changes the text, and is drawn from it. */
export interface DomainForm {
  domain: JsonObject;
  /** The same with all that pickers may offer: the types of computed columns, and linked records. */
  known: JsonObject;
  problems: readonly ShapeProblem[];
  /** `next` is the part of the form that then takes the focus. */
  write: (writes: Writes, next?: JsonPath) => void;
  edit: (change: (text: string) => string, next?: JsonPath) => void;
}

export const DomainContext = createContext<DomainForm | null>(null);

export function useDomain(): DomainForm {
  const form = useContext(DomainContext);
  if (!form) throw new Error('This belongs inside a domain’s form.');
  return form;
}

export interface ControlProps {
  path: JsonPath;
  label: string;
  /** What it means to leave it blank. */
  placeholder?: string | undefined;
}
export type Control = (props: ControlProps) => ReactNode;

export function useField(path: JsonPath): {
  value: Json | undefined;
  isInvalid: boolean;
  set: (value: Json | undefined) => void;
} {
  const { domain, problems, write } = useDomain();
  const value = valueAt(domain, path);
  return {
    value,
    isInvalid: value !== '' && problems.some((problem) => isWithin(problem.path, path)),
    set: (next) => write([[path, next]]),
  };
}

/** Adds to a list, whose one item may stand alone. Gives the write, and the new item's path. */
export function appending(domain: JsonObject, path: JsonPath, item: Json): [Writes, JsonPath] {
  const items = itemsAt(domain, ...path).map(([held]) => held);
  const place = [...path, items.length];
  return [[Array.isArray(valueAt(domain, path)) ? [place, item] : [path, [...items, item]]], place];
}

function withValue(outer: Json | undefined, [step, ...rest]: JsonPath, value?: Json): Json {
  if (step === undefined) return value ?? null;
  const isRemoved = rest.length === 0 && value === undefined;
  const inner = withValue(valueAt(outer, [step]), rest, value);
  if (typeof step === 'number')
    return (Array.isArray(outer) ? outer : []).toSpliced(step, 1, ...(isRemoved ? [] : [inner]));
  const members = isJsonObject(outer) ? outer : {};
  return isRemoved ? omit(members, [step]) : { ...members, [step]: inner };
}

interface SpeltOutProps {
  path: JsonPath;
  long: JsonObject;
  /** The short way to write a value, where there is one. */
  shorten: (long: JsonObject) => Json;
  children: ReactNode;
}

/** Shows the controls within a value's long form. It stays short for as long as it can. */
export function SpeltOut({ path, long, shorten, children }: SpeltOutProps): ReactNode {
  const form = useDomain();
  const inner = useMemo((): DomainForm => {
    if (jsonEqual(valueAt(form.domain, path), long)) return form;
    const write: DomainForm['write'] = (writes, next) => {
      const own = writes.filter(([at]) => isWithin(at, path) && at.length > path.length);
      const value = own.reduce<Json>(
        (held, [at, given]) => withValue(held, at.slice(path.length), given),
        long,
      );
      const others = writes.filter((one) => !own.includes(one));
      form.write(own.length > 0 ? [[path, shorten(value as JsonObject)], ...others] : others, next);
    };
    return { ...form, domain: withValue(form.domain, path, long) as JsonObject, write };
  }, [form, path, long, shorten]);
  return <DomainContext value={inner}>{children}</DomainContext>;
}
