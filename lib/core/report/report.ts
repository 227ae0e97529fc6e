import type { Finding, Unchecked } from '../checks/finding';
import { condense, type Note, type Observation, type Skip } from '../checks/notes';
import { CATALOGUE, FINDING_CODES, type FindingCode, type SubjectKind } from '../format/catalogue';
import { counted, formatCount } from '../words';

const NOUNS: Record<SubjectKind, [string, string?]> = {
  path: ['file'],
  table: ['table'],
  column: ['column'],
  invariant: ['invariant'],
  tool: ['tool'],
  task: ['task'],
  policy: ['policy', 'policies'],
  episode: ['episode'],
  handoff: ['note'],
  spec: ['requirement'],
};

export function factsOf(notes: readonly Note[]): Set<string> {
  const facts = new Set<string>();
  for (const note of notes) if (note.kind === 'fact') facts.add(note.fact);
  return facts;
}

/** Errors first, then by code, and then in the order of the release. */
export function findingsOf(notes: readonly Note[], facts: ReadonlySet<string>): Finding[] {
  const standing = notes
    .filter((note) => note.kind === 'observation')
    .filter(({ provided }) => provided === undefined || facts.has(provided))
    .map((note) => ({ ...note, provided: undefined }));
  const rank = ({ severity, code }: Finding): number =>
    (severity === 'error' ? 0 : FINDING_CODES.length) + FINDING_CODES.indexOf(code);
  return condense(standing)
    .filter((note) => note.kind === 'observation')
    .map(findingOf)
    .sort((left, right) => rank(left) - rank(right));
}

function findingOf(observation: Observation): Finding {
  const { code, severity, subject, message, file, line, others, count, place, examples } =
    observation;
  return {
    code,
    severity: severity ?? CATALOGUE[code].severity,
    subject,
    message: others === 0 ? message : `${message} (And ${formatCount(others)} more.)`,
    ...(file !== undefined && { file }),
    ...(line !== undefined && { line }),
    ...(observation.waivable === false && { waivable: false }),
    count,
    place,
    examples,
  };
}

/** One entry for each code, cause and reason, however many subjects share them. */
export function uncheckedOf(notes: readonly Note[]): Unchecked[] {
  const byCode = new Map<FindingCode, Map<string, [Skip, Set<string>]>>(
    FINDING_CODES.map((code) => [code, new Map()]),
  );
  for (const note of notes) {
    if (note.kind !== 'skip') continue;
    const id = note.cause + note.reason;
    for (const code of note.codes) {
      const groups = byCode.get(code);
      const group = groups?.get(id) ?? [note, new Set<string>()];
      if (note.subject !== undefined) group[1].add(note.subject);
      groups?.set(id, group);
    }
  }
  return [...byCode].flatMap(([code, groups]) =>
    [...groups.values()].map(([first, subjects]) => entryOf(code, first, subjects)),
  );
}

function entryOf(
  code: FindingCode,
  { cause, reason }: Skip,
  subjects: ReadonlySet<string>,
): Unchecked {
  const [subject] = subjects;
  if (subject === undefined) return { code, cause, reason };
  if (subjects.size === 1) return { code, cause, subject, reason };
  return {
    code,
    cause,
    reason: `${counted(subjects.size, ...NOUNS[CATALOGUE[code].subject])}: ${reason}`,
  };
}
