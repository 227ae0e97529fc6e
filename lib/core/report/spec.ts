import { acceptance } from '../acceptance/acceptance';
import {
  fieldLines,
  ownSpecFiles,
  readSpec,
  SpecError,
  type SpecFile,
} from '../acceptance/read-spec';
import type { CheckContext } from '../checks/context';
import { problemNotes } from '../checks/files';
import { brokeDown, observe, sentence, skip, type Note, type Observation } from '../checks/notes';
import { messageOf } from '../errors';
import type { SourceFile } from '../files/source';
import { readText } from '../files/text';
import { slipsOf } from '../format/slips';

/** Holds the release against the spec that was given, and against its own. */
export async function checkSpecs(
  context: CheckContext,
  given: SpecFile | undefined,
): Promise<Note[]> {
  const notes = given ? await holdAgainst(context, given, false) : [];
  const reported = new Set(notes.filter(isObservation).map(({ subject }) => subject));
  for (const file of ownSpecFiles(context.release)) {
    const own = await checkOwnSpec(context, file);
    notes.push(...own.filter((note) => !isObservation(note) || !reported.has(note.subject)));
  }
  return notes;
}

function isObservation(note: Note): note is Observation {
  return note.kind === 'observation';
}

async function checkOwnSpec(context: CheckContext, file: SourceFile): Promise<Note[]> {
  const { path } = file;
  let own: SpecFile;
  try {
    own = readSpec(path, await readText(file));
  } catch (error) {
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
    return [observe('line.invalid', site, sentence(reason)), left];
  }
  return holdAgainst(context, own, true);
}

async function holdAgainst(
  { release, sql }: CheckContext,
  { path: file, text, spec }: SpecFile,
  isInRelease: boolean,
): Promise<Note[]> {
  const lineOf = fieldLines(text);
  const requirements = await acceptance({ release, sql }, { spec });
  const isOurs = !isInRelease || release.origin === 'waybill' || spec.domain !== undefined;
  const slips = (isOurs ? slipsOf(spec) : []).flatMap(({ path, message }) =>
    problemNotes({ code: 'field.unknown', file, line: lineOf(path), message }),
  );
  const unmet = requirements.flatMap(
    ({ field, path, asked, delivered, status, place, steering }): Note[] => {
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
      const note = observe('spec.unmet', site, message, { examples });
      // The seller writes the waivers, and the buyer the spec that is given.
      return [isInRelease ? note : { ...note, waivable: false }];
    },
  );
  return [...slips, ...unmet];
}
