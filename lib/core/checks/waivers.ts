import { own } from '../collections';
import { editId, type DraftEdit, type EntryEdit } from '../draft/draft';
import { InputError } from '../errors';
import { CATALOGUE, isFindingCode } from '../format/catalogue';
import { stringifyJson } from '../format/json';
import { WAIVERS_PATH, type Waiver } from '../format/waiver';
import { filesOfKind } from '../mapping/resolve';
import type { Item } from '../release/items';
import type { Release } from '../release/release';
import type { Finding } from './finding';

export type FindingName = Pick<Waiver, 'code' | 'subject'>;

export function findingId({ code, subject }: FindingName): string {
  return `${code} ${subject}`;
}

export function applyWaivers(release: Release, findings: readonly Finding[]): Finding[] {
  const subjects = new Set(findings.map(({ subject }) => subject));
  const waivers = release.waivers.filter(({ value }) => subjects.has(value.subject));
  const reasons = new Map(waivers.map(({ value }) => [findingId(value), value.reason]));
  return findings.map((finding) => {
    const waivable = finding.waivable ?? CATALOGUE[finding.code].waivable;
    const reason = waivable ? reasons.get(findingId(finding)) : undefined;
    return reason === undefined ? finding : { ...finding, waived: true, waiver_reason: reason };
  });
}

/** Waives a finding, or gives its waiver a new reason. Throws an `InputError` where it cannot. */
export function waiveEdit(release: Release, finding: FindingName, reason: string): DraftEdit {
  const { code, subject } = finding;
  if (!isFindingCode(code) || !CATALOGUE[code].waivable) {
    throw new InputError(`${code} cannot be waived.`);
  }
  if (reason.trim() === '') throw new InputError('A waiver needs a reason.');
  const earlier = waiversOf(release, finding).at(-1);
  const text = stringifyJson({ ...earlier?.value, code, subject, reason: reason.trim() });
  if (earlier) return editOf(earlier, text);
  return {
    kind: 'entry',
    path: waiversPath(release),
    slot: findingId(finding),
    before: null,
    text,
  };
}

/** `remove` holds the `editId`s of waivers that only the draft has. */
export function unwaiveChange(
  release: Release,
  finding: FindingName,
): { put: DraftEdit[]; remove: string[] } {
  const edits = waiversOf(release, finding).map((item) => editOf(item, null));
  return {
    put: edits.filter(({ before }) => before !== null),
    remove: edits.filter(({ before }) => before === null).map(editId),
  };
}

function waiversOf(release: Release, finding: FindingName): Item<Waiver>[] {
  return release.waivers.filter(({ value }) => findingId(value) === findingId(finding));
}

function editOf({ file, slot, before }: Item<Waiver>, text: string | null): EntryEdit {
  return { kind: 'entry', path: file, slot, before, text };
}

function waiversPath({ files, mapping }: Release): string {
  const [file] = filesOfKind(files, mapping, 'waivers');
  if (file) return file.path;
  const kind = own(mapping.files, WAIVERS_PATH)?.kind;
  if (kind === undefined) return WAIVERS_PATH;
  throw new InputError(
    `Waivers are kept in ${WAIVERS_PATH}, but this release reads it as "${kind}".`,
  );
}
