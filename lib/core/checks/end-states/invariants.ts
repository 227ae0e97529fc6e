import { unique } from '../../collections';
import type { CheckContext } from '../context';
import { rawFinding, sentence, skip, type CheckResult, type Site } from '../results';
import { layersOf } from './layers';
import { endStatesIn, statesNumbered } from './numbered-states';
import { Search, TOO_MANY, type Outcome } from './search';

export const CODE = 'task.breaks-invariant';

/** Tests the end states that some tasks' or episodes' results stand for. */
export async function breachesOf<Holder>(
  context: CheckContext,
  holders: readonly Holder[],
  resultsOf: (holder: Holder) => readonly CheckResult[],
  siteOf: (holder: Holder) => Site,
  report: (site: Site, clause: string) => CheckResult,
): Promise<CheckResult[]> {
  const { release, keys } = context;
  const outcomes = release.tables.warehouse.cache.memoize(
    [breachesOf, keys.state],
    () => new Map<number, Outcome>(),
  );
  const statesOf = (holder: Holder): number[] => endStatesIn(resultsOf(holder));
  const numbers = unique(holders.flatMap(statesOf));
  const untested = numbers.filter((number) => !outcomes.has(number));
  const layers = await layersOf(statesNumbered(context, untested));
  // A later run has trials to spend on those that this one could not settle.
  for (const [number, outcome] of await new Search(context).outcomesOf(layers))
    if (outcome !== TOO_MANY) outcomes.set(number, outcome);
  return holders.flatMap((holder) =>
    statesOf(holder).flatMap((number) => {
      const outcome = outcomes.get(number) ?? TOO_MANY;
      if (typeof outcome === 'string') return [skip([CODE], outcome, siteOf(holder).subject)];
      return outcome.map(({ invariant: { id, description }, example }) =>
        report(
          siteOf(holder),
          `breaks the invariant ${id}, as in ${example}.${description ? ` ${sentence(description)}` : ''}`,
        ),
      );
    }),
  );
}

export function taskBreach(site: Site, clause: string): CheckResult {
  return rawFinding(CODE, site, `The state that it expects ${clause}`);
}

export function episodeBreach(site: Site, clause: string): CheckResult {
  return rawFinding(CODE, site, `The state that this episode ends in ${clause}`, {
    severity: 'warning',
  });
}
