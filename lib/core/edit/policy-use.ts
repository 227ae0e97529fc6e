import { groupBy, own } from '../collections';
import { policiesOf, policyRules, type RuleValue } from '../engine/policy-rules';
import { jsonEqual } from '../format/json';
import type { Inspection } from '../release/context';

/** A rule that this policy and others give different values, in tasks that list them together. */
export interface Disagreement {
  rule: string;
  /** In the tasks' order. */
  values: RuleValue[];
  /** The policy whose value counts. */
  winner: string;
  /** An override decides it, so that it is no conflict for this policy. */
  isSettled: boolean;
  tasks: string[];
}

export function policyDisagreements(
  { release }: Inspection,
  { id }: { id: string },
): Disagreement[] {
  const { policies } = release;
  const rules = Object.entries(policies.find((policy) => policy.id === id)?.rules ?? {});
  const tasks = release.tasks
    .map(({ value }) => value)
    .filter((task) => task.policies.includes(id));
  const found = new Map<string, Disagreement>();

  // Tasks share a few lists of policies.
  for (const alike of groupBy(tasks, (task) => JSON.stringify(task.policies)).values()) {
    const list = { policies: alike[0]?.policies ?? [] };
    const { sources, conflicts } = policyRules(policies, list);
    for (const [rule, ours] of rules) {
      const values = policiesOf(policies, list).flatMap((policy): RuleValue[] => {
        const value = own(policy.rules, rule);
        return value === undefined ? [] : [{ policy: policy.id, value }];
      });
      if (values.every(({ value }) => jsonEqual(value, ours))) continue;
      const contested = conflicts.find((conflict) => conflict.rule === rule)?.values ?? [];
      const isSettled = !contested.some(({ policy }) => policy === id);
      const key = JSON.stringify([rule, values.map(({ policy }) => policy)]);
      const earlier = found.get(key)?.tasks ?? [];
      const ids = earlier.concat(alike.map((task) => task.task_id));
      found.set(key, { rule, values, winner: own(sources, rule) ?? id, isSettled, tasks: ids });
    }
  }
  return [...found.values()].sort(
    (left, right) => Number(left.isSettled) - Number(right.isSettled),
  );
}
