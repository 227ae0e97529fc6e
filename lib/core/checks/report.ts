import { counted, formatCount } from '../words';
import { CATALOGUE, FINDING_CODES, type FindingCode, type SubjectKind } from './catalogue';
import type { Finding, Unchecked } from './finding';
import { condense, type Note, type Observation } from './notes';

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
    count,
    place,
    examples,
  };
}

/** One entry for each code and reason, however many subjects share them. */
export function uncheckedOf(notes: readonly Note[]): Unchecked[] {
  const byCode = new Map<FindingCode, Map<string, Set<string>>>(
    FINDING_CODES.map((code) => [code, new Map()]),
  );
  for (const note of notes) {
    if (note.kind !== 'skip') continue;
    for (const code of note.codes) {
      const reasons = byCode.get(code);
      const subjects = reasons?.get(note.reason) ?? new Set();
      reasons?.set(note.reason, note.subject === undefined ? subjects : subjects.add(note.subject));
    }
  }
  return [...byCode].flatMap(([code, reasons]) =>
    [...reasons].map(([reason, subjects]) => entryOf(code, reason, subjects)),
  );
}

function entryOf(code: FindingCode, reason: string, subjects: ReadonlySet<string>): Unchecked {
  const [subject] = subjects;
  if (subject === undefined) return { code, reason };
  if (subjects.size === 1) return { code, subject, reason };
  return {
    code,
    reason: `${counted(subjects.size, ...NOUNS[CATALOGUE[code].subject])}: ${reason}`,
  };
}
