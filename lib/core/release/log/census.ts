import type { Problem } from '../../errors';
import type { Entry } from '../../files/entries';
import type { Episode, EpisodeEvent } from '../../format/episode';
import { readEpisode } from '../../mapping/episodes';
import { LogReader } from '../../mapping/log-reader';
import { episodeTypos, eventTypos } from '../../mapping/mapped-typos';
import {
  partOf,
  type AssemblyPlan,
  type EpisodeNote,
  type LogMapping,
  type LogTerms,
} from './assembly';
import { LogContents } from './contents';
import { EpisodeIndex, type Listing } from './episode-index';
import type { EpisodeGist, EventGist } from './gists';
import { LogTypos } from './log-typos';
import { Losses } from './losses';
import { numberingOf, type Numbering, type SeqRange } from './numbering';
import { NO_ENTRY } from './page';
import type { KnownFacts } from './page-writer';

/** What the lines of a log add up to. They are taken in the order of the files, episodes first. */
export class Census {
  readonly problems: Problem[] = [];
  readonly episodes = new EpisodeIndex();
  readonly losses = new Losses(this.episodes);
  /** By episode, for the events that are read through a mapping. */
  readonly mappedSeqs = new Map<string, SeqRange>();
  private readonly report = (problem: Problem): void => void this.problems.push(problem);
  private readonly typos = new LogTypos(this.report);
  private readonly reader = new LogReader(this.report);
  private numbering: Numbering | undefined;
  /** The first line of an episodes file that could not be read. */
  private lostEpisode: Problem | undefined;
  /** Nothing says which of the lines with such an id its events belong to. */
  private readonly repeated = new Set<number>();
  /** Apart, so that a run added in Waybill does not change how the release's own are graded. */
  private readonly contents = { added: new LogContents(), others: new LogContents() };
  private readonly ownMapping: LogMapping;

  constructor(
    private readonly mapping: LogMapping,
    private readonly ownLogs: ReadonlySet<string>,
  ) {
    this.ownMapping = { tables: mapping.tables };
  }

  mappingOf(file: string): LogMapping {
    return this.ownLogs.has(file) ? this.ownMapping : this.mapping;
  }

  readEpisode(entry: Entry): Episode {
    const { episodes } = this.mappingOf(entry.file);
    const episode = this.typos.read(entry, episodeTypos(entry.value, episodes), () =>
      readEpisode(entry.value, episodes, entry.file),
    );
    this.reader.doubtEpisode(entry);
    return episode;
  }

  readEvent(entry: Entry): EpisodeEvent {
    const mapping = this.mappingOf(entry.file);
    const typos = eventTypos(entry.value, mapping);
    return this.typos.read(entry, typos, () => this.reader.event(entry, mapping));
  }

  /** Gives the episode's number. */
  addEpisode(file: string, gist: EpisodeGist, entry: number): number {
    this.contentsOf(file).add(gist);
    const namesake = this.episodes.find(gist.summary.id);
    if (namesake) this.repeated.add(namesake.number);
    return this.episodes.addEpisode(gist.summary, entry);
  }

  addEvent(file: string, gist: EventGist, entry: number): Omit<KnownFacts, 'isPlain'> {
    const { events } = this.mappingOf(file);
    const isCounted = events !== undefined && events.fields.seq === undefined;
    if (events && !isCounted) this.noteSeq(gist);
    const { episode, previous, events: count } = this.episodes.addEvent(gist, entry);
    this.contentsOf(file).add(gist);
    this.losses.read(episode, events ? undefined : gist.seq);
    return { episode, previous, count: isCounted ? count : 0 };
  }

  refuseEpisode(problem: Problem): void {
    this.report(problem);
    this.lostEpisode ??= problem;
  }

  refuseEvent(file: string, problem: Problem, text: string | undefined): void {
    const idPath = this.mappingOf(file).events?.fields.episode_id ?? 'episode_id';
    this.report(problem);
    this.losses.refused(problem, text, idPath.slice(idPath.lastIndexOf('.') + 1));
  }

  /** Takes in what other lines of the same log record. */
  addFacts({ added, others }: Partial<LogTerms>): void {
    if (added) this.contents.added.add(added.facts);
    if (others) this.contents.others.add(others.facts);
  }

  noteOf(id: string, { number, taskId, line, lastEvent }: Listing): EpisodeNote {
    const doubt = this.repeated.has(number)
      ? 'another episode has the same id'
      : this.losses.of(number, lastEvent !== NO_ENTRY);
    const lostLine = line === NO_ENTRY ? this.lostEpisode : undefined;
    return { id, taskId, typos: this.typos.of(id), doubt, lostLine };
  }

  /** Unless `numbering` is given, this is only for once the last line has been taken. */
  plan(notes: AssemblyPlan['notes'], numbering = this.mappedNumbering()): AssemblyPlan {
    const { mapping, ownMapping, ownLogs, contents } = this;
    const terms: LogTerms = {
      added: { mapping: ownMapping, numbering: { from: 1 }, facts: { ...contents.added.facts } },
      others: {
        mapping,
        numbering: mapping.events ? numbering : { from: 1 },
        facts: { ...contents.others.facts },
      },
    };
    return { notes, ownLogs, terms };
  }

  private mappedNumbering(): Numbering {
    if (this.mapping.events?.fields.seq === undefined) return 'none';
    return (this.numbering ??= numberingOf([...this.mappedSeqs.values()]));
  }

  private contentsOf(file: string): LogContents {
    return this.contents[partOf(this.ownLogs, file)];
  }

  private noteSeq({ id, seq }: EventGist): void {
    const range = this.mappedSeqs.get(id) ?? { first: seq, last: seq, events: 0 };
    range.first = Math.min(range.first, seq);
    range.last = Math.max(range.last, seq);
    range.events += 1;
    this.mappedSeqs.set(id, range);
  }
}
