import { own } from '../collections';
import { baseName } from '../files/source';
import { memberAt, type Json } from '../format/json';
import { MAPPING_PATH } from '../format/mapping';
import { snakeCase } from '../format/names';
import { frontMatterOf, type Policy } from '../format/policy';
import type { Task } from '../format/task';
import type { Release } from '../release/release';

// What the owner has declared may go to an agent. What Waybill has only guessed may be an answer.

const TRUTH =
  /(^|_)(expected|gold|golden|ground_truth|answer_keys?|answers|solutions?|hidden|labels)(_|$)/;
/** tau2's telecom domain gives these to the agent, below its main policy. */
const TAU_MANUAL = /^tech_support_(manual|workflow)\.md$/;
const HELP_THE_USER = 'Help the user who contacts you, as the policies say.';

export interface AgentPolicies {
  given: Policy[];
  withheldIds: ReadonlySet<string>;
}

const policiesByRelease = new WeakMap<Release, AgentPolicies>();

export function soundsLikeTruth(path: string): boolean {
  return TRUTH.test(snakeCase(path));
}

/** Exporting another tool's release gives it our manifest, but its roles were still guessed. */
export function isForeign(release: Release): boolean {
  const { origin, manifest } = release;
  if (origin === 'other' || manifest?.owner !== undefined) return true;
  const listsMapping = manifest?.files.some(({ name }) => name === MAPPING_PATH) ?? false;
  return listsMapping && isMappingWhole(release);
}

/** An export saves the mapping whole, guesses and all. */
function isMappingWhole({ saved, tables }: Release): boolean {
  return saved !== undefined && tables.tableFiles.every(({ file }) => own(saved.files, file.path));
}

export function isHidingUnsaid(release: Release): boolean {
  const { origin, tasks, tables, mapping } = release;
  const isTau = origin === 'tau2' || tasks.some(({ value }) => isTauTask(value));
  if (!(isTau || isForeign(release)) || mapping.nothing_hidden) return false;
  return (
    tables.names.length > 0 && tables.names.every((name) => tables.spec(name).hidden === undefined)
  );
}

function isTauTask(task: Task): boolean {
  return task.tau !== undefined;
}

/** A tau2 instruction is the agent's only where it is a ticket, with no user behind it. */
export function isUsersScript(task: Task): boolean {
  const ticket = memberAt(task.tau as Json | undefined, 'ticket');
  return isTauTask(task) && !(typeof ticket === 'string' && ticket.trim() === task.instruction);
}

export function instructionForAgent(task: Task): string {
  return isUsersScript(task) ? HELP_THE_USER : task.instruction;
}

export function agentPolicies(release: Release): AgentPolicies {
  let policies = policiesByRelease.get(release);
  if (!policies) {
    const given = release.policies.filter(knownPolicyTest(release));
    const withheldIds = new Set(release.policies.map(({ id }) => id));
    for (const { id } of given) withheldIds.delete(id);
    policies = { given, withheldIds };
    policiesByRelease.set(release, policies);
  }
  return policies;
}

/** Any Markdown can pass for a policy, and the tau2 importer lists all of it in every task. */
function knownPolicyTest(release: Release): (policy: Policy) => boolean {
  const { origin, tasks, manifest, draft, saved } = release;
  const [listed, imported] = [new Set<string>(), new Set<string>()];
  for (const { value: task } of tasks)
    for (const id of task.policies) (isTauTask(task) ? imported : listed).add(id);
  const declared = new Set(manifest?.files.flatMap(({ paths }) => paths));
  const written = new Set(
    draft.flatMap((edit) => (edit.kind === 'file' && edit.role ? edit.path : [])),
  );
  const stated = isMappingWhole(release) ? undefined : saved?.files;
  const isGuessed = isForeign(release);

  return ({ id, path, text }) => {
    if (listed.has(id) || written.has(path) || own(stated, path)) return true;
    const isImported = origin === 'tau2' || imported.has(id);
    if (!isImported && !isGuessed) return declared.has(path) && !soundsLikeTruth(baseName(path));
    // The importer chose the folder, so only the file's name says anything.
    const name = isImported ? baseName(path) : path;
    const hasRules = /^(rules|overrides):/m.test(frontMatterOf(text)?.yaml ?? '');
    return (
      !soundsLikeTruth(name) && (/polic(y|ies)/i.test(name) || TAU_MANUAL.test(name) || hasRules)
    );
  };
}
