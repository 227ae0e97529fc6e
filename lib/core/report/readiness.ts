import type {
  CheckReport,
  Readiness,
  ReadinessReason,
  SkipCause,
  Unchecked,
} from '../checks/finding';
import { unique } from '../collections';
import { counted } from '../words';
import { tally } from './wording';

/**
 * The one answer to "can I ship this?", for the terminal, the JSON and every screen.
 * Open errors make it no. Without any, it is yes only if nothing stood in the way of telling.
 */
export function judgeRelease({
  findings,
  unchecked,
  read,
}: Pick<CheckReport, 'findings' | 'unchecked' | 'read'>): Pick<CheckReport, 'ok' | 'readiness'> {
  const { errors } = tally(findings);
  const unread = findings.filter(({ code, waived }) => code === 'file.unread' && !waived).length;
  const isSpec = ({ code }: Unchecked): boolean => code === 'spec.unmet';
  const skipped = (cause: SkipCause): Unchecked[] => unchecked.filter((one) => one.cause === cause);
  const checksIn = (entries: Unchecked[]): number => unique(entries.map(({ code }) => code)).length;
  const failed = skipped('broke-down');
  const broken = checksIn(failed.filter((one) => !isSpec(one)));
  const lacking = checksIn(skipped('lacked-input'));

  const possible: [ReadinessReason['cause'], boolean, string][] = [
    ['errors', errors > 0, `${counted(errors, 'error is', 'errors are')} open`],
    ['broke-down', broken > 0, `${counted(broken, 'check')} broke down`],
    ['not-measured', failed.some(isSpec), 'the spec was not measured in full'],
    ['unread', unread > 0, `${counted(unread, 'file was', 'files were')} not read in full`],
    ['no-tasks', read.tasks === 0, 'there are no tasks'],
    ['lacked-input', lacking > 0, `${counted(lacking, 'check')} lacked input`],
  ];
  const reasons = possible.flatMap(([cause, holds, text]) => (holds ? [{ cause, text }] : []));
  let answer: Readiness['answer'] = reasons.length > 0 ? 'could-not-tell' : 'ready';
  if (errors > 0) answer = 'not-ready';
  return { ok: errors === 0 && failed.length === 0, readiness: { answer, reasons } };
}
