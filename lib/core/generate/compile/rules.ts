import { unique } from '../../collections';
import type { DomainFile } from '../../format/domain';
import type { DomainRule } from '../../format/domain-work';
import { snakeCase } from '../../format/names';
import type { Difficulty } from '../../format/spec';
import { forAll, hint, refuse, type Path } from '../rows/problems';
import { compileEdits, type Edit } from './edits';
import type { Formula } from './formula';
import { optionalFormula, type Parts } from './steps';
import { Text } from './text';
import type { Reasons } from './tools';
import { limitsIn } from './vocabulary';

/** The outcome of a batch whose records end in different ways. */
export const SPLIT = 'split';
const MOST_RULES = 100;

export interface Refusal {
  outcome: string;
  reason_code: string;
}

export interface Rule {
  name: string;
  path: Path;
  when: Formula | undefined;
  require: Formula;
  says: Text;
  finding: Text | undefined;
  policy: string | undefined;
  refusal: Refusal;
  disputed: Refusal | undefined;
  isEnforced: boolean;
  difficulty: Difficulty;
  keep: Edit[];
  break: Edit[];
}

function refusalOf(name: string, { outcome, reason_code: code }: DomainRule): Refusal {
  return { outcome, reason_code: code ?? snakeCase(name).toUpperCase() };
}

export function reasonsIn({ rules }: DomainFile): Reasons {
  const refusals = Object.entries(rules).flatMap(([name, rule]) =>
    rule.disputed ? [refusalOf(name, rule), rule.disputed] : [refusalOf(name, rule)],
  );
  return (wanted) =>
    unique(
      refusals
        .filter(({ outcome }) => wanted === undefined || outcome === wanted)
        .map(({ reason_code: code }) => code),
    );
}

export function compileRules(parts: Parts, { rules, policies }: DomainFile): Map<string, Rule> {
  const { vocabulary } = parts;
  const compiled = new Map<string, Rule>();
  const written = Object.entries(rules);
  if (written.length > MOST_RULES) refuse(['rules'], `there may be ${MOST_RULES} at most`);
  forAll(written.entries(), ([at, [name, rule]]) => {
    const path = ['rules', name];
    const { policy, finding } = rule;
    if (policy !== undefined && !Object.hasOwn(policies, policy)) {
      const known = Object.keys(policies);
      refuse([...path, 'policy'], `there is no policy "${policy}"${hint(policy, known)}`);
    }
    if (rule.outcome === SPLIT) refuse([...path, 'outcome'], `"${SPLIT}" is kept for batches`);
    const says = new Text(vocabulary, [...path, 'says'], rule.says);
    const other = says.names.find((one) => one !== 'policy');
    if (other) refuse(says.path, `a policy is the same in every task, so it cannot name ${other}`);
    const require = vocabulary.formula([...path, 'require'], rule.require);
    const [limit] = limitsIn(require);
    if (limit !== undefined && says.names.length === 0 && /\b\d/.test(rule.says))
      refuse(
        says.path,
        `it spells out a number, which may not be the one that is tested. Write {policy.${limit}}`,
      );
    compiled.set(name, {
      name,
      path,
      when: optionalFormula(vocabulary, [...path, 'when'], rule.when),
      require,
      says,
      finding:
        finding === undefined ? undefined : new Text(vocabulary, [...path, 'finding'], finding),
      policy,
      refusal: refusalOf(name, rule),
      disputed: rule.disputed,
      isEnforced: rule.enforced ?? false,
      difficulty: rule.difficulty ?? (at < written.length / 2 ? 'easy' : 'medium'),
      keep: compileEdits(parts, [...path, 'keep'], rule.keep),
      break: compileEdits(parts, [...path, 'break'], rule.break),
    });
  });
  return compiled;
}

export function ruleNamed(rules: ReadonlyMap<string, Rule>, name: string, path: Path): Rule {
  return rules.get(name) ?? refuse(path, `there is no rule "${name}"${hint(name, rules.keys())}`);
}

export function conditionsOf({ when, require }: Rule): Formula[] {
  return when ? [when, require] : [require];
}
