import { memoize } from '../cache';
import { unique } from '../collections';
import { formatCount } from '../words';
import { CONFIDENCE, mostBad, percentAtMost } from './bound';
import { isDrawnFrom } from './draw';
import {
  DECISIONS,
  isSamePerson,
  ofKind,
  type Author,
  type Decision,
  type Draw,
  type Mark,
} from './entries';
import { latestOfEach, type Review } from './review';
import type { TaskVersions } from './task-versions';

/** What a sample allows one to say of a delivery. Plain JSON, fit to be signed. */
export interface SampleResult {
  seeds: string[];
  /** The id of the delivery that it was drawn from. */
  drawn_from: string | null;
  /** Tasks have changed since it was drawn. */
  is_carried: boolean;
  /** In the delivery that the result is for. */
  tasks: number;
  sampled: number;
  /** The sampled tasks as they are now. One that changed since its mark is unreviewed. */
  accepted: number;
  rejected: number;
  queried: number;
  unreviewed: number;
  removed: number;
  /** Sampled tasks that were not accepted as they were drawn. Correcting them does not lower it. */
  not_accepted_as_drawn: number;
  /** Tasks outside the sample that are new or changed since the draw, and not accepted. */
  changed_outside: number;
  /** Tasks outside the sample that are rejected or queried. */
  faulted_outside: number;
  confidence: number;
  max_bad_tasks: number;
  /** "At most 6% of the tasks are bad, with 95% confidence." */
  statement: string;
  reviewers: string[];
}

export interface TaskStatus {
  /** Of the task as it is now. Where people differ, the worst. */
  decision: Decision | undefined;
  /** Without a decision: the last mark on another version of it. */
  outdated: Mark | undefined;
}

const populationKey = memoize((draw: Draw) => JSON.stringify(draw.population));

/**
 * A review held against one delivery. Its sample is the viewer's, or else that of whoever drew
 * first. Anyone's rejection counts, but only that person's and their colleagues' acceptances, or a
 * builder could accept their own corrections. With no sample, that person is a viewer who marks tasks.
 */
export class Assessment {
  readonly owner: Author | null;
  /** Every draw by the owner and their colleagues, and those that make up the sample. */
  readonly allDraws: Draw[];
  readonly draws: Draw[];
  /** In the order in which to read them. */
  readonly sample: string[];
  private readonly team: Author[];

  constructor(
    readonly review: Review,
    readonly versions: TaskVersions,
    viewer: Author | null,
  ) {
    const own = review.draws.find(({ author }) => isSamePerson(author, viewer));
    const hasMarked = ofKind(review.entries, 'mark').some(
      ({ subject, author }) => subject.kind === 'task' && isSamePerson(author, viewer),
    );
    this.owner = (own ?? review.draws[0])?.author ?? (hasMarked ? viewer : null);
    this.team = this.owner ? [this.owner, ...review.colleaguesOf(this.owner)] : [];
    this.allDraws = review.draws.filter(({ author }) => this.counts(author));
    const last =
      this.allDraws.findLast((draw) => isDrawnFrom(draw, versions)) ?? this.allDraws.at(-1);
    this.draws = this.allDraws.filter(
      (draw) => last && populationKey(draw) === populationKey(last),
    );
    this.sample = unique(this.draws.flatMap(({ tasks, extras }) => [...tasks, ...extras]));
  }

  counts(author: Author | null): boolean {
    return this.team.length === 0 || this.team.some((member) => isSamePerson(member, author));
  }

  statusOf(id: string): TaskStatus {
    const version = this.versions.get(id)?.version;
    const decision = this.decisionOn(id, version);
    const others = this.marksOn(id).filter(
      ({ seen, author }) => seen?.version !== version && this.counts(author),
    );
    return { decision, outdated: decision ? undefined : latestOfEach(others).at(-1) };
  }

  /** Nothing until a sample is drawn. */
  result(): SampleResult | undefined {
    const [first] = this.draws;
    if (!first) return undefined;
    const { versions, sample } = this;
    const drawn = new Map(first.population);
    const inSample = new Set(sample);
    const marked = new Set(
      this.review.subjects.flatMap(({ subject }) => (subject.kind === 'task' ? subject.id : [])),
    );
    const now = (id: string): Decision | undefined =>
      marked.has(id) ? this.decisionOn(id, versions.get(id)?.version) : undefined;
    const isFaulted = (id: string): boolean => (now(id) ?? 'accepted') !== 'accepted';

    // Only tasks drawn by chance can lower the bound. A family's extra task can only raise it.
    const random = new Set(this.draws.flatMap(({ tasks }) => tasks));
    const failed = sample.filter((id) => !this.wasAccepted(id, drawn.get(id)));
    const found = Math.min(failed.length, random.size);
    const unseenBad = mostBad(found, random.size, drawn.size) - found;

    const outside = [...versions.keys()].filter((id) => !inSample.has(id));
    const isAsDrawn = (id: string): boolean => drawn.get(id) === versions.get(id)?.version;
    const asDrawn = outside.filter(isAsDrawn);
    const changed = outside.filter((id) => !isAsDrawn(id) && now(id) !== 'accepted');
    const present = sample.filter((id) => versions.has(id));
    const count = (decision: Decision | undefined): number =>
      present.filter((id) => now(id) === decision).length;
    const most =
      Math.max(Math.min(unseenBad, asDrawn.length), asDrawn.filter(isFaulted).length) +
      changed.length +
      (present.length - count('accepted'));

    const authors = sample.flatMap((id) => this.marksOn(id).map(({ author }) => author));
    return {
      seeds: this.draws.map(({ seed }) => seed),
      drawn_from: first.release,
      is_carried: !isDrawnFrom(first, versions),
      tasks: versions.size,
      sampled: sample.length,
      accepted: count('accepted'),
      rejected: count('rejected'),
      queried: count('queried'),
      unreviewed: count(undefined),
      removed: sample.length - present.length,
      not_accepted_as_drawn: failed.length,
      changed_outside: changed.length,
      faulted_outside: outside.filter(isFaulted).length,
      confidence: CONFIDENCE,
      max_bad_tasks: most,
      statement:
        outside.length === 0 && count(undefined) === 0
          ? `Every task was read, and ${formatCount(most)} of ${formatCount(versions.size)} ${most === 1 ? 'is' : 'are'} rejected or queried.`
          : `At most ${percentAtMost(most, versions.size)} of the tasks are bad, with ${CONFIDENCE * 100}% confidence.`,
      reviewers: unique(
        authors.filter((author) => this.counts(author)).map((author) => this.review.nameOf(author)),
      ).sort(),
    };
  }

  private marksOn(id: string): Mark[] {
    return this.review.on({ kind: 'task', id }).marks;
  }

  private decisionOn(id: string, version: string | undefined): Decision | undefined {
    const marks = latestOfEach(this.marksOn(id).filter(({ seen }) => seen?.version === version));
    const counted = marks.filter(
      ({ value, author }) => value !== 'accepted' || this.counts(author),
    );
    return DECISIONS.find((decision) => counted.some(({ value }) => value === decision));
  }

  /** A rejection on an earlier delivery stays a finding, whatever was done about it since. */
  private wasAccepted(id: string, version: string | undefined): boolean {
    return (
      this.decisionOn(id, version) === 'accepted' &&
      !this.marksOn(id).some(
        ({ value, seen, release }) =>
          value === 'rejected' &&
          seen?.version === version &&
          this.draws.some((draw) => draw.release === release),
      )
    );
  }
}
