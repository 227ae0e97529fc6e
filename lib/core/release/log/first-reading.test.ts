import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { check, Planter, soundFiles } from '../../../../test/check-fixture';
import { sqlOf } from '../../../../test/connection';
import { textOf, type Files } from '../../../../test/files';
import { exportFiles, openFiles } from '../../../../test/releases';
import { utf8 } from '../../bytes';
import { omit } from '../../collections';
import { jsonLinesText, stringifyJson, type JsonObject } from '../../format/json';
import { idGuesser } from './skim';

// So that a few episodes make many batches.
vi.mock('../episode-batches', async () => {
  const { batches } = await import('../../collections');
  return { inBatches: <T>(summaries: T[]) => batches(summaries, 2) };
});
afterEach(() => vi.restoreAllMocks());

const sample = async (): Promise<Planter> => new Planter(await soundFiles());

/** The report, and all that the log then tells. */
async function answersOf(files: Files, isLastRun: boolean): Promise<unknown> {
  const release = await openFiles(files);
  const report = await check(release, { isLastRun });
  const log = await release.episodes();
  const episodes = await log.read(sqlOf(release), [...log.summaries.keys()]);
  return { report, summaries: log.inOrder, problems: log.problems, episodes };
}

async function expectAsUsual(files: Files): Promise<void> {
  expect(await answersOf(files, true)).toEqual(await answersOf(files, false));
}

/** How often a check parses each line of the log. A file's first line is a sample, and left out. */
async function timesParsed(files: Files): Promise<Set<number>> {
  const release = await openFiles(files);
  const lines = ['episodes.jsonl', 'events.jsonl'].flatMap((path) =>
    path in files ? textOf(files[path]).trim().split('\n').slice(1) : [],
  );
  const parse = vi.spyOn(JSON, 'parse');
  await check(release, { isLastRun: true });
  const texts = parse.mock.calls.map(([text]) => text);
  return new Set(lines.map((line) => texts.filter((text) => text === line).length));
}

function foreignFiles(more: (run: number, step: number) => JsonObject): Files {
  const runs = Array.from({ length: 7 }, (_, run) =>
    [0, 1, 2].map((step) => ({
      task_id: `A${run % 2}`,
      action: 'close',
      result: 'ok',
      ticket_id: 'T-1',
      delta: { status: `s${step}` },
      ...more(run, step),
    })),
  );
  return {
    'tickets.jsonl': jsonLinesText([{ ticket_id: 'T-1', status: 'open' }]),
    'events.jsonl': jsonLinesText(runs.flat()),
  };
}

describe('a check parses each line once', () => {
  test('of a sound log, with the notes that speak of it', async () => {
    const files = await exportFiles(await openFiles(await soundFiles()));
    expect(textOf(files['handoffs.jsonl'])).toContain('changed_artifacts');
    expect(await timesParsed(files)).toEqual(new Set([1]));
    await expectAsUsual(files);
  });

  test('of episodes that interleave, name themselves last and hold long integers', async () => {
    const planter = (await sample()).event('EP-06', 1, { 'args.count': 2n ** 70n });
    const events = planter
      .read('events.jsonl')
      .toSorted((left, right) => Number(left.seq) - Number(right.seq))
      .map((event) => ({ ...omit(event, ['episode_id']), episode_id: event.episode_id }));
    const { files } = planter.file('events.jsonl', jsonLinesText(events));
    await expectAsUsual(files);
    expect(await timesParsed(files)).toEqual(new Set([1]));
  });

  test.each<[string, Parameters<typeof foreignFiles>[0]]>([
    ['no seq', (run) => ({ run_id: run })],
    ['a seq from 0', (run, seq) => ({ run_id: `é"${run}`, seq })],
    ['trials', (run, seq) => ({ run_id: 'R', trial_id: run, seq })],
  ])("of another tool's log with %s", async (_case, more) => {
    await expectAsUsual(foreignFiles(more));
    expect(await timesParsed(foreignFiles(more))).toEqual(new Set([1]));
  });
});

describe('what a later line shows counts for the episodes before it', () => {
  const appended = async (path: string, line: string): Promise<Files> => {
    const planter = await sample();
    return planter.file(path, `${textOf(planter.files[path])}${line}\n`).files;
  };
  const LATE = { episode_id: 'EP-01', seq: 99, type: 'message', actor: 'user', text: 'Hi' };

  test.each([
    ['a broken line', 'events.jsonl', '{"args":{"episode_id":"EP-12"},"episode_id":"EP-01",'],
    [
      'an event that seems another’s',
      'events.jsonl',
      stringifyJson({ x: { episode_id: 'EP-12' }, ...LATE }),
    ],
    [
      'an event that seems nobody’s',
      'events.jsonl',
      stringifyJson({ x: { episode_id: 'no' }, ...LATE }),
    ],
    ['a typo', 'events.jsonl', stringifyJson({ ...LATE, episode_id: 'EP-12', chnages: [] })],
    ['a namesake', 'episodes.jsonl', '{"x":{"episode_id":"no"},"episode_id":"EP-01"}'],
  ])('%s', async (_case, path, line) => {
    await expectAsUsual(await appended(path, line));
  });

  test('the only words in the log', async () => {
    const planter = await sample();
    const silent = planter
      .read('events.jsonl')
      .map((event) => (event.type === 'message' ? { ...event, actor: 'user' } : event));
    const last = { ...LATE, episode_id: 'last', seq: 1, actor: 'agent' };
    planter.task('TASK-01', { communicate_info: ['never said'] });
    const episodes = planter.read('episodes.jsonl').map((episode) => omit(episode, ['outcome']));
    planter.file('episodes.jsonl', jsonLinesText(episodes));
    const without = { ...planter.file('events.jsonl', jsonLinesText(silent)).files };
    const { files } = planter.file('events.jsonl', jsonLinesText([...silent, last]));
    const verdicts = async (given: Files): Promise<unknown[]> =>
      (await check(await openFiles(given), { isLastRun: true })).findings.filter(
        ({ code, subject }) => code === 'episode.verdict' && subject === 'EP-01',
      );
    expect(await verdicts(files)).not.toEqual(await verdicts(without));
    await expectAsUsual(files);
  });

  test('how most runs are numbered', async () => {
    await expectAsUsual(
      foreignFiles((run, step) => ({ run_id: run, seq: step + Number(run < 2) })),
    );
  });
});

test('an id is guessed from any line that has it, whatever else is written there', () => {
  const guess = idGuesser('events.jsonl');
  const text = fc.string({ unit: 'grapheme', maxLength: 40 });
  fc.assert(
    fc.property(text, text, fc.constantFrom(0, 2), (id, said, indent) => {
      const line = { text: `"episode_id":"${said}"`, episode_id: id };
      expect(guess(utf8(JSON.stringify(line, null, indent)))).toBe(id);
    }),
    { seed: 24 },
  );
});
