import { randomBytes } from 'node:crypto';
import type { Reply } from '../../core/engine/run';
import { InputError, messageOf } from '../../core/errors';
import { FINISH_TOOL, type Episode } from '../../core/format/episode';
import { finishSchema, type Finish } from '../../core/format/task';
import { parseShape } from '../../core/format/values';
import { agentView, type AgentView } from '../../core/play/agent-view';
import { startEpisode, type LiveEpisode } from '../../core/play/live-episode';
import type { Release } from '../../core/release/release';
import type { Recorder } from './recorder';

export interface SessionOptions {
  recorder?: Recorder | undefined;
  agent?: string | undefined;
}

/** One agent's one episode. Nothing but the agent's view and its replies can be had from it. */
export class Session {
  /** Finished, but not yet on disk. */
  private unrecorded: Episode | undefined;
  private ending: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly view: AgentView,
    private readonly episode: LiveEpisode,
    private readonly options: SessionOptions,
  ) {}

  static async start(release: Release, taskId: string, options: SessionOptions): Promise<Session> {
    // Sessions that share a folder cannot ask each other which ids are taken.
    const episodeId = `${taskId}-${randomBytes(6).toString('hex')}`;
    const journal = options.recorder?.event;
    const episode = await startEpisode(release, taskId, {
      episodeId,
      journal,
      agent: options.agent,
    });
    return new Session(agentView(release, episode.task), episode, options);
  }

  /** Rejects with an `InputError` where the call did not count. */
  async call(tool: string, args: unknown): Promise<Reply> {
    if (this.episode.finished) throw new InputError('The episode has finished.');
    if (tool !== FINISH_TOOL) return (await this.episode.call(tool, args)).reply;

    const ended = this.end(readFinish(args));
    this.ending = ended.catch(() => undefined);
    await ended;
    // The verdict is evaluation truth.
    return { interrupted: false, result: { finished: true } };
  }

  /** Records an episode that the agent walked away from. A client that only looked made none. */
  async close(): Promise<void> {
    await this.ending;
    if (this.episode.finished) this.record();
    else await this.end(undefined);
  }

  private async end(outcome: Finish | undefined): Promise<void> {
    const { episode, events } = await this.episode.finish(outcome);
    if (!outcome && events.length === 0) return;
    this.unrecorded = episode;
    this.record();
  }

  private record(): void {
    if (this.unrecorded) this.options.recorder?.episode(this.unrecorded);
    this.unrecorded = undefined;
  }
}

function readFinish(args: unknown): Finish {
  try {
    const { outcome, reason_code, answer = null } = parseShape(finishSchema, args);
    return {
      outcome,
      ...(typeof reason_code === 'string' && { reason_code }),
      ...(answer !== null && { answer }),
    };
  } catch (error) {
    throw new InputError(`${FINISH_TOOL}: ${messageOf(error)}.`);
  }
}
