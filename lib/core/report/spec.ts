import { acceptance } from '../acceptance/acceptance';
import {
  fieldLines,
  ownSpecFiles,
  readSpec,
  SpecError,
  type SpecFile,
} from '../acceptance/read-spec';
import { EPISODE_FIELDS } from '../acceptance/episodes';
import type { CheckContext } from '../checks/context';
import { problemResults } from '../checks/files';
import {
  brokeDown,
  rawFinding,
  sentence,
  skip,
  type CheckResult,
  type RawFinding,
} from '../checks/results';
import { messageOf } from '../errors';
import type { SourceFile } from '../files/source';
import { readText } from '../files/text';
import { typosOf } from '../format/typos';

const NEEDING_THE_LOG = [...EPISODE_FIELDS, 'pass_rate'];

/** Which fields to measure: those that need the log, the rest, or all. */
type Part = 'log' | 'rest' | 'all';

/** Checks the release against the given spec, and against its own. */
export async function checkSpecs(
  context: CheckContext,
  given: SpecFile | undefined,
  part: Part = 'all',
): Promise<CheckResult[]> {
  const results = given ? await holdAgainst(context, given, false, part) : [];
  const reported = new Set(results.filter(isFinding).map(({ subject }) => subject));
  for (const file of ownSpecFiles(context.release)) {
    const own = await checkOwnSpec(context, file, part);
    results.push(...own.filter((result) => !isFinding(result) || !reported.has(result.subject)));
  }
  return results;
}

function isFinding(result: CheckResult): result is RawFinding {
  return result.kind === 'finding';
}

async function checkOwnSpec(
  context: CheckContext,
  file: SourceFile,
  part: Part,
): Promise<CheckResult[]> {
  const { path } = file;
  let own: SpecFile;
  try {
    own = readSpec(path, await readText(file));
  } catch (error) {
    if (part === 'log') return [];
    const left = skip(['spec.unmet'], sentence(`${path} is not a spec: ${messageOf(error)}`));
    // Another tool's spec.json may be something else altogether.
    if (context.release.origin !== 'waybill') return [left];
    const { line, reason } =
      error instanceof SpecError ? error : { line: 1, reason: messageOf(error) };
    const site = {
      subject: path,
      file: path,
      line,
      place: { kind: 'line', file: path, line },
    } as const;
    return [rawFinding('line.invalid', site, sentence(reason)), left];
  }
  return holdAgainst(context, own, true, part);
}

async function holdAgainst(
  { release, sql, options }: CheckContext,
  { path: file, text, spec }: SpecFile,
  isInRelease: boolean,
  part: Part,
): Promise<CheckResult[]> {
  const { environment, signal } = options;
  const lineOf = fieldLines(text);
  const fields = Object.entries(spec).filter(
    ([field]) => part === 'all' || NEEDING_THE_LOG.includes(field) === (part === 'log'),
  );
  const inspection = { release, sql, environment, signal };
  const requirements = await acceptance(inspection, { spec: Object.fromEntries(fields) });
  const isOurs = !isInRelease || release.origin === 'waybill' || spec.domain !== undefined;
  const typos = (isOurs && part !== 'log' ? typosOf(spec) : []).flatMap(({ path, message }) =>
    problemResults({ code: 'field.unknown', file, line: lineOf(path), message }),
  );
  const unmet = requirements.flatMap(
    ({ field, path, asked, delivered, status, place, steering }): CheckResult[] => {
      if (status === 'met' || steering) return [];
      if (status === 'unchecked') {
        const left = isInRelease ? skip : brokeDown;
        return [left(['spec.unmet'], `Not measured: ${delivered}.`, field)];
      }
      const line = lineOf(path);
      const inSpec = { kind: 'line', file, line } as const;
      const site = { subject: field, file, line, place: isInRelease ? inSpec : (place ?? inSpec) };
      const message = `Asked: ${asked}. Delivered: ${delivered}.`;
      const examples = [{ text: message, place: place ?? inSpec }];
      const result = rawFinding('spec.unmet', site, message, { examples });
      // The seller writes the waivers, and the buyer the spec that is given.
      return [isInRelease ? result : { ...result, waivable: false }];
    },
  );
  return [...typos, ...unmet];
}
