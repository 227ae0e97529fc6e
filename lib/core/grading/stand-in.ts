import { stringifyJson } from '../format/json';
import type { Task } from '../format/task';
import type { Release } from '../release/release';
import { isWrite } from './by-calls';
import { factsToTell } from './communication';
import type { Grade } from './grade';

const word = (passed: boolean): string => (passed ? 'passed' : 'failed');

/**
 * Why a grade by calls cannot stand against the environment's own checks, if it cannot.
 * A forbidden call or a wrong outcome is no stand-in for anything, so it decides.
 */
export function disputeOf({ differences, db_match, recorded, passed }: Grade): string | undefined {
  if (differences.some(({ kind }) => kind === 'forbidden' || kind === 'outcome')) return undefined;
  const sameWrites = differences.every(({ kind }) => kind === 'not_told');
  if (db_match !== undefined && db_match !== sameWrites) {
    return `Its writes ${sameWrites ? 'match' : 'differ from'} the reference's, but the environment's database check ${word(db_match)}.`;
  }
  if (recorded === null || passed === null || recorded === passed) return undefined;
  return `By its calls it ${word(passed)}, but the environment recorded that it ${word(recorded)}.`;
}

/** Whether two versions of a task ask for the same writes and facts, whatever their wording. */
export function asksTheSame(release: Release, one: Task, other: Task | undefined): boolean {
  const termsOf = (task: Task): string => {
    const writes = (task.reference?.calls ?? [])
      .filter(({ tool }) => isWrite(release, tool))
      .map(({ tool, args, compare_args, requestor }) =>
        stringifyJson([tool, args, compare_args ?? null, requestor === 'user'], { sortKeys: true }),
      );
    return stringifyJson([writes.sort(), factsToTell(task).toSorted()]);
  };
  return one === other || (other !== undefined && termsOf(one) === termsOf(other));
}
