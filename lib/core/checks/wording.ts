import { groupBy } from '../collections';
import { counted } from '../words';
import type { Finding, Unchecked } from './finding';

export interface Tally {
  errors: number;
  warnings: number;
  waived: number;
}

/** A waived finding counts as neither an error nor a warning. */
export function tally(findings: readonly Finding[]): Tally {
  const open = findings.filter(({ waived }) => !waived);
  const errors = open.filter(({ severity }) => severity === 'error').length;
  return { errors, warnings: open.length - errors, waived: findings.length - open.length };
}

/** `2 errors, 1 warning, 1 waived`. */
export function tallyText({ findings }: { findings: readonly Finding[] }): string {
  if (findings.length === 0) return 'No findings';
  const { errors, warnings, waived } = tally(findings);
  const parts = [
    errors === 0 ? 'No errors' : counted(errors, 'error'),
    ...(warnings > 0 ? [counted(warnings, 'warning')] : []),
    ...(waived > 0 ? [`${waived} waived`] : []),
  ];
  return parts.join(', ');
}

/** `tasks.jsonl:12`, which terminals and editors turn into a link. */
export function locationOf({ file, line }: Finding): string {
  return line === undefined ? (file ?? '') : `${file ?? ''}:${line}`;
}

/** One lack usually leaves several codes unchecked. */
export function uncheckedByReason(
  unchecked: readonly Unchecked[],
): { reason: string; codes: string[] }[] {
  const groups = groupBy(unchecked, ({ subject, reason }) =>
    subject === undefined ? reason : `${subject}: ${reason}`,
  );
  return [...groups].map(([reason, entries]) => ({
    reason,
    codes: entries.map(({ code }) => code),
  }));
}
