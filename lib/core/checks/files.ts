import type { Problem } from '../errors';
import type { FindingCode } from '../format/catalogue';
import { MANIFEST_PATH, SIGNATURE_PATH } from '../format/manifest';
import { allProblems } from '../records/summary';
import { checkFiles } from '../release/integrity';
import { reportSignature } from '../release/verify';
import type { CheckContext } from './context';
import { checkEmptyFiles } from './empty-files';
import {
  notApplicable,
  rawFinding,
  sentence,
  skip,
  type CheckResult,
  type RawFinding,
  type Site,
} from './results';

const AGAINST_MANIFEST: FindingCode[] = [
  'file.missing',
  'file.unlisted',
  'file.digest',
  'file.rows',
];

/** The files as opened against their manifest and signature, and all that could not be read. */
export async function checkReleaseFiles(context: CheckContext): Promise<CheckResult[]> {
  const { release, sql, keys } = context;
  // Loading comes first, since it counts the log's lines too.
  context.report('Reading tables and events');
  await Promise.allSettled([release.episodes(), loadTables(context)]);
  const integrity = await context.guard(AGAINST_MANIFEST, undefined, () =>
    integrityResults(context),
  );
  const opened = keys.files(release.opened.files);
  const signature = await context.once(['signature.invalid'], undefined, opened, () =>
    signatureResults(context),
  );

  const known = new Set(
    integrity.flatMap((result) =>
      result.kind === 'finding' && result.code === 'file.unreadable' ? [result.subject] : [],
    ),
  );
  const reading = await context.guard(['file.unreadable', 'line.invalid'], undefined, async () => {
    const problems = await allProblems({ release, sql });
    return problems
      .filter(({ code, file }) => code !== 'file.unreadable' || !known.has(file))
      .flatMap(problemResults);
  });
  const empty = await context.guard(['file.empty'], undefined, () => checkEmptyFiles(release));
  return [...integrity, ...signature, ...reading, ...empty];
}

async function loadTables({ release: { tables } }: CheckContext): Promise<void> {
  for (const name of tables.names) await tables.get(name);
}

function fileSite(path: string): Site {
  return { subject: path, file: path, place: { kind: 'file', path } };
}

export function problemResults({ code, file, line, message }: Problem): RawFinding[] {
  if (code === 'file.note') return [];
  if (line === undefined) return [rawFinding(code, fileSite(file), sentence(message))];
  const site: Site = { subject: file, file, line, place: { kind: 'line', file, line } };
  return [rawFinding(code, site, sentence(`Line ${line}: ${message}`))];
}

async function integrityResults(context: CheckContext): Promise<CheckResult[]> {
  const { manifest } = context.release;
  const reports = await checkFiles(
    context.release,
    (label, fraction = 0) => context.report(label, 0.8 + fraction * 0.2),
    context.options.sha256,
  );
  const results: CheckResult[] = reports.flatMap(({ path, problems }) =>
    problems.map(({ cause, message }) => {
      const isMild = cause === 'unlisted' && !manifest?.native;
      return rawFinding(
        `file.${cause}`,
        fileSite(path),
        message,
        isMild ? { severity: 'warning' } : {},
      );
    }),
  );
  if (!manifest)
    return [...results, notApplicable(AGAINST_MANIFEST, 'The release has no readable manifest.')];

  const counted = new Set(
    manifest.files.flatMap(({ rows, paths }) => (rows === undefined ? [] : paths)),
  );
  for (const { path, hasDigest, rows, problems } of reports) {
    if (problems.length > 0) continue;
    if (!hasDigest)
      results.push(notApplicable(['file.digest'], 'The manifest states no digest.', path));
    if (rows !== undefined && !counted.has(path)) {
      results.push(notApplicable(['file.rows'], 'The manifest states no row count.', path));
    }
  }
  return results;
}

async function signatureResults({ release }: CheckContext): Promise<CheckResult[]> {
  // Whom to trust, and when, is for `verify`. The date plays no part without signers.
  const report = await reportSignature(release, [], new Date(0));
  if (report.state === 'valid') return [];
  if (report.state === 'unsigned')
    return [notApplicable(['signature.invalid'], 'The release is not signed.')];
  if (report.state === 'unchecked') return [skip(['signature.invalid'], sentence(report.reason))];
  const message = `${SIGNATURE_PATH} does not verify ${MANIFEST_PATH}. ${report.reason}`;
  return [rawFinding('signature.invalid', fileSite(MANIFEST_PATH), message)];
}
