import { getOrInsert } from '../collections';
import { UnreadError, type Problem } from '../errors';
import type { Entry } from '../files/entries';
import type { EpisodeEvent } from '../format/episode';
import type { JsonObject } from '../format/json';
import type { EventMapping, Mapping } from '../format/mapping';
import { snakeCase } from '../format/names';
import { finishOf, readEvent } from './events';
import { nestedRun, runInEvent } from './whole-runs';

const CHANGE_FIELDS = ['changes', 'after', 'column'];
const ADDS_OR_REMOVES = /^(create|insert|delete|remove)(_|$)/;
const ONE_EVENT_A_LINE = 'Write them to an events file, one a line, each with its episode id';

/** The run under way in a log that has no id for its runs. */
interface Run {
  number: number;
  first: number | undefined;
  last: number | undefined;
  isFinished: boolean;
}

/** The member in which an episode's line holds steps or messages, which are not read. */
export function runInEpisode(line: JsonObject): string | undefined {
  return nestedRun(line, ['target']);
}

/** Reads a log in order, to find what no single line shows, such as where a new run starts. */
export class LogReader {
  private readonly runs = new Map<string, Run>();
  private readonly tasks = new Map<string, string>();
  private readonly noted = new Set<string>();

  constructor(private readonly report: (problem: Problem) => void) {}

  event(entry: Entry, mapping: Pick<Mapping, 'events' | 'tables'>): EpisodeEvent {
    const member = mapping.events && runInEvent(entry.value, mapping.events.fields);
    if (member !== undefined) {
      throw new UnreadError(
        `it is no single event: the steps or messages inside "${member}" are not read. ${ONE_EVENT_A_LINE}`,
      );
    }
    const event = readEvent(entry.value, mapping, () => 0, entry.file);
    if (!mapping.events) return event;
    const { fields } = mapping.events;
    if (fields.episode_id === undefined)
      event.episode_id = this.runOf(entry, event, mapping.events);
    this.doubtChanges(entry, event, mapping.events);
    this.doubtTask(entry, event);
    return event;
  }

  doubtEpisode(entry: Entry): void {
    const member = runInEpisode(entry.value);
    if (member === undefined) return;
    const message = `the steps or messages inside "${member}" are not read. ${ONE_EVENT_A_LINE}`;
    this.note(entry, `nested ${entry.file}`, message, 'file.unread');
  }

  private runOf(entry: Entry, event: EpisodeEvent, { fields }: EventMapping): string {
    const id = event.episode_id;
    const hasSeq = fields.seq !== undefined;
    const place = hasSeq ? event.seq : (event.step ?? undefined);
    let run = this.runs.get(id);
    // Several events may share a step, but never a `seq`.
    const restarts = place !== undefined && place === run?.first && (hasSeq || place !== run.last);
    if (!run || restarts || (run.isFinished && event.type === 'call')) {
      run = { number: (run?.number ?? 0) + 1, first: place, last: place, isFinished: false };
      this.runs.set(id, run);
      if (run.number > 1) {
        const message = `"${id}" starts again here and the log has no run id, so this is read as another episode`;
        this.note(entry, 'restart', message);
      }
    }
    run.last = place;
    run.isFinished ||= finishOf(event) !== undefined;
    return run.number === 1 ? id : `${id}#${run.number}`;
  }

  private doubtChanges(entry: Entry, event: EpisodeEvent, { fields }: EventMapping): void {
    if (event.type !== 'call' || event.outcome === 'read') return;
    if ((event.outcome ?? 'applied') !== 'applied') return;
    const tool = event.tool ?? 'a call';
    if (!CHANGE_FIELDS.some((name) => name in fields)) {
      if (event.changes.some(({ op }) => op === 'delete')) return;
      const message =
        `no field of this log was recognised as its changes, so ${tool} and the other calls are ` +
        'read as setting no value. If one holds them, name it as "changes" in the mapping';
      this.note(entry, 'no changes', message);
    } else if (event.changes.length === 0 && ADDS_OR_REMOVES.test(snakeCase(tool))) {
      this.note(entry, `empty ${tool}`, `${tool} is read as changing no row, since it states none`);
    }
  }

  private doubtTask(entry: Entry, { episode_id: id, task_id: task }: EpisodeEvent): void {
    if (typeof task !== 'string') return;
    const first = getOrInsert(this.tasks, id, () => task);
    if (first === task) return;
    const message = `the episode "${id}" names the task "${task}" here, and "${first}" before. It is read as one episode`;
    this.note(entry, 'tasks', message);
  }

  /** Reports each kind of problem once, at its first line. */
  private note(
    { file, line }: Entry,
    kind: string,
    message: string,
    code: Problem['code'] = 'file.note',
  ): void {
    if (this.noted.has(kind)) return;
    this.noted.add(kind);
    this.report({ code, file, line, message });
  }
}
