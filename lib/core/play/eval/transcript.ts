import type { Runner } from '../../environment/runner';
import { messageOf } from '../../errors';
import { AGENT, type EpisodeEvent, type RunError } from '../../format/episode';
import type { Task } from '../../format/task';
import { Session } from '../session';
import { ModelError, type ChatReply } from './chat';
import type { ReadCall } from './toolbox';

/** The actor and role of what Waybill itself remarks. */
const NOTE = 'note';

export type EndedBy =
  | 'finish'
  | 'user'
  | 'silence'
  | 'refusal'
  | 'content_filter'
  | 'blocked'
  | 'invalid_note'
  | 'limit'
  | 'crash';

/** Thrown to end an episode from wherever that is found out. */
export class Ending extends Error {
  constructor(
    readonly by: EndedBy,
    message = '',
  ) {
    super(message);
  }

  get error(): RunError | undefined {
    const { by, message } = this;
    if (by === 'invalid_note') return { kind: 'limit', message };
    return by === 'limit' || by === 'crash' ? { kind: by, message } : undefined;
  }
}

type Details = Partial<EpisodeEvent>;

/** A session's events, each with what only the model's reply can say of it. */
export class Transcript {
  readonly events: EpisodeEvent[] = [];
  /** Whose lane the agent's events and the remarks stand in, where agents take turns. */
  agentId: string | undefined;
  private details: Details = {};
  private turns = 0;
  private failure: string | undefined;
  private started: Session | undefined;

  get session(): Session {
    if (!this.started) throw new Error('The episode has not started.');
    return this.started;
  }

  async start(runner: Runner, task: Task, episodeId: string): Promise<void> {
    this.started = await Session.start(runner.original, task.task_id, {
      runner,
      episodeId,
      journal: (event) => void this.events.push(this.detailed(event)),
      onError: (error) => (this.failure ??= messageOf(error)),
      onFailure: (message) => (this.failure ??= message),
    });
  }

  /** Begins a turn, and records what the reply says beside its calls. */
  async hear({ text, reasoning, stop }: ChatReply, actor: string = AGENT): Promise<void> {
    this.turns += 1;
    if (text === '' && !reasoning && !stop) return;
    await this.say(text, actor, {
      ...(reasoning && { reasoning }),
      ...(stop && { finish_reason: stop }),
    });
  }

  async say(text: string, actor: string, details: Details = {}): Promise<void> {
    this.details = details;
    await this.session.say(text, actor);
  }

  /** Gives the remark's `seq`. */
  async remark(text: string): Promise<number> {
    await this.say(text, NOTE, { role: NOTE });
    return this.events.length;
  }

  /** Gives what the caller is told. */
  async call(
    { tool, args, fault }: ReadCall,
    { calls }: ChatReply,
    actor: string = AGENT,
  ): Promise<string> {
    this.details = {
      ...(calls.length > 1 && { parallel: true }),
      ...(fault && { message: fault }),
    };
    const { texts, result } = await this.session.call(tool, args, actor);
    if (this.failure !== undefined) throw new ModelError(this.failure);
    return (fault && result ? [texts[0], fault] : texts).join('\n');
  }

  private detailed(event: EpisodeEvent): EpisodeEvent {
    if (event.type === 'scheduled') return event;
    const isAgents = this.agentId !== undefined && [AGENT, NOTE].includes(event.actor);
    const lane = isAgents && { agent_id: this.agentId };
    return { ...event, turn: this.turns, ...lane, ...this.details };
  }
}
