import { createContext, useContext } from 'react';
import type { SpecProblem } from '@/lib/core/acceptance/review-spec';
import { setJsonAt } from '@/lib/core/format/edit-json';
import { isJsonObject, type Json, type JsonObject } from '@/lib/core/format/json';
import { isWithin, valueAt, type JsonPath } from '@/lib/core/format/json-tree';
import { tryParseJson } from '@/lib/core/format/parse-json';
import { editSpec } from '@/lib/state/working-spec';

export const FormContext = createContext<{ value: JsonObject; problems: readonly SpecProblem[] }>({
  value: {},
  problems: [],
});

export interface SpecField {
  value: Json | undefined;
  isInvalid: boolean;
  /** Undefined leaves the field out. */
  set: (value: Json | undefined) => void;
}

export function useSpecField(path: JsonPath): SpecField {
  const { value, problems } = useContext(FormContext);
  return {
    value: valueAt(value, path),
    isInvalid: problems.some(({ paths }) => paths.some((faulty) => isWithin(faulty, path))),
    set: (next) => setSpecField(path, next),
  };
}

export function useNames(path: JsonPath): string[] {
  const { value } = useSpecField(path);
  return isJsonObject(value) ? Object.keys(value) : [];
}

export function setSpecField(path: JsonPath, value: Json | undefined): void {
  editSpec((text) => withoutEmptied(setJsonAt(text, path, value), path.slice(0, -1)));
}

/** An empty group asks for nothing, but a table with no requirements must still be there. */
function withoutEmptied(text: string, group: JsonPath): string {
  const held = valueAt(tryParseJson(text), group);
  const isTable = group.length === 2 && group[0] === 'tables';
  const isEmptied =
    group.length > 0 && !isTable && isJsonObject(held) && Object.keys(held).length === 0;
  return isEmptied ? setJsonAt(text, group, undefined) : text;
}
