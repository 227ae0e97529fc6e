import type { Runner } from '../../core/environment/runner';
import { messageOf } from '../../core/errors';
import type { Episode, RunError } from '../../core/format/episode';
import type { Task } from '../../core/format/task';
import { changesMet } from '../../core/play/changes-met';
import { FINISHED, Session, type AgentReply } from '../../core/play/session';
import { newEpisodeId, type Recorder } from '../mcp/recorder';
import { Refusal } from '../server/refusal';

const SEE_LOG = "The server's log says why.";
const FREED = 'This episode was ended for lying idle. Raise --idle-timeout.';

export interface EpisodeContext {
  runner: Runner;
  recorder?: Recorder | undefined;
  agent: string;
  /** Takes what no client may read, since it can quote evaluation truth. */
  log: (message: string) => void;
}

/** For the trainer, and never for the agent. */
export interface Verdict {
  episode_id: string;
  reward: 0 | 1;
  expected_changes_met: number;
  /** Null where it could not be graded. */
  passed: boolean | null;
}

/** One episode of the server. Once it has ended, only its verdict stays in memory. */
export class ServedEpisode {
  readonly id: string;
  /** Its trainer has asked for the reward. */
  isVerified = false;
  /** It was started with a whole row of NeMo Gym's. */
  hasRow = false;
  /** That row held the task's whole prompt. */
  hasPrompt = false;
  private starting: Promise<Session> | undefined;
  private ending: Promise<Verdict | Refusal> | undefined;
  private usedAt = Date.now();
  private callsUnderWay = 0;
  private isFreed = false;
  /** The agent came back after it was freed, so how it ended is not the agent's doing. */
  private wasCutOff = false;
  private hasReward = false;
  private isRecorded = false;
  /** Its client left without a call. It is recorded only if its reward is asked for. */
  private unplayed: Episode | undefined;

  constructor(
    /** What clients know it by. Whoever has it can play the episode. */
    readonly name: string,
    readonly task: Task,
    private readonly context: EpisodeContext,
    private readonly onEnded: () => void,
  ) {
    const { runner, recorder, agent, log } = context;
    this.id = newEpisodeId(task.task_id);
    this.starting = Session.start(runner.original, task.task_id, {
      episodeId: this.id,
      agent,
      runner,
      journal: recorder?.journal(task.task_id),
      record: (episode) => this.record(episode),
      onError: (error) => log(`${this.id}: ${messageOf(error)}`),
      onFailure: (message) => log(`${this.id}: ${message}`),
    }).catch((error: unknown) => {
      throw this.failure('The episode could not be started.', error);
    });
  }

  get isOpen(): boolean {
    return this.ending === undefined;
  }

  async started(): Promise<void> {
    await this.starting;
  }

  isIdleSince(time: number): boolean {
    return this.callsUnderWay === 0 && this.usedAt <= time;
  }

  touch(): void {
    this.usedAt = Date.now();
  }

  async call(tool: string, args: unknown): Promise<AgentReply> {
    if (this.isFreed) {
      await this.cutOff();
      throw new Refusal(410, FREED);
    }
    if (!this.starting || this.ending) return { texts: [FINISHED], isError: true };
    this.callsUnderWay += 1;
    try {
      const session = await this.starting;
      const reply = await session.call(tool, args);
      // If it cannot be recorded, that is in the log, and asking for the reward tries again.
      if (session.finished) await this.end().catch(() => undefined);
      return reply;
    } finally {
      this.callsUnderWay -= 1;
      this.touch();
    }
  }

  /** `said` is what the agent told the user, which counts unless the episode has ended already. */
  async verify(said: readonly string[] = []): Promise<Verdict> {
    this.isVerified = true;
    // What it said came too late to be graded.
    if (this.isFreed && !this.hasReward && said.length > 0) await this.cutOff();
    if (this.wasCutOff) throw new Refusal(410, `It has no reward. ${FREED}`);
    const verdict = await this.end(async (session) => {
      if (!session.finished) for (const text of said) await session.say(text);
      return session.end();
    });
    if (verdict instanceof Refusal) throw verdict;
    try {
      if (this.unplayed) this.record(this.unplayed);
    } catch (error) {
      throw this.failure('It could not be recorded.', error);
    }
    this.hasReward = true;
    return verdict;
  }

  /** For an episode that its client has left. */
  async close(error?: RunError): Promise<void> {
    await this.end((session) => session.close(error)).catch(() => undefined);
  }

  free(): Promise<void> {
    this.isFreed = true;
    return this.close();
  }

  /** Its line says that the agent gave up. A second takes its place, so that it is in no rate. */
  private async cutOff(): Promise<void> {
    if (this.wasCutOff || this.hasReward) return;
    this.wasCutOff = true;
    await this.close();
    const { id, task, context, isRecorded } = this;
    const error = {
      kind: 'crash',
      message: 'it was freed for lying idle, and its agent came back',
    };
    const head = { episode_id: `${id}-freed`, task_id: task.task_id, agent: context.agent };
    try {
      if (isRecorded) context.recorder?.episode({ ...head, error, replaces: id });
    } catch (cause) {
      context.log(`${id}: ${messageOf(cause)}`);
    }
  }

  private end(
    how: (session: Session) => ReturnType<Session['end']> = (session) => session.end(),
  ): Promise<Verdict | Refusal> {
    return (this.ending ??= this.judge(how).catch((error: unknown) => {
      this.ending = undefined;
      throw error instanceof Refusal ? error : this.failure('It could not be ended.', error);
    }));
  }

  private async judge(
    how: (session: Session) => ReturnType<Session['end']>,
  ): Promise<Verdict | Refusal> {
    const session = await this.starting;
    if (!session) throw new Error('The episode has ended twice.');
    const finished = await how(session);
    const { passed, ungraded, reason = '' } = finished.grade;
    const share = await changesMet(this.context.runner, this.task, finished);
    this.starting = undefined;
    if (!this.isRecorded) this.unplayed = finished.episode;
    this.onEnded();
    // A reward of 0 would blame the agent.
    if (ungraded === 'crashed')
      return new Refusal(502, `The environment failed, so it has no reward. ${SEE_LOG}`);
    if (passed === null) this.context.log(`${this.id} is ungraded. ${reason}`);
    return { episode_id: this.id, reward: passed ? 1 : 0, expected_changes_met: share, passed };
  }

  private record(episode: Episode): void {
    this.context.recorder?.episode(episode);
    this.isRecorded = true;
    this.unplayed = undefined;
  }

  private failure(what: string, error: unknown): Refusal {
    this.context.log(`${this.id}: ${messageOf(error)}`);
    return new Refusal(500, `${what} ${SEE_LOG}`);
  }
}
