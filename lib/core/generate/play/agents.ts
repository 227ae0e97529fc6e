import type { JsonObject } from '../../format/json';
import type { Finish } from '../../format/task';
import { valueText } from '../../format/values';
import type { Desk } from './desk';
import type { Briefing, Objection, Playbook, Review } from './playbook';

/** The outcome of a task whose records end in different ways. */
export const SPLIT = 'split';
export const ABANDONED = 'abandoned';

/** A few rules in place of a model. Without any of the faults, it is the careful one. */
export interface Agent {
  name: string;
  givesUpOnConflict?: boolean;
  retriesUnderNewKey?: boolean;
  ignoresPolicies?: boolean;
  takesFirstRecord?: boolean;
  /** It reads and makes notes for this many steps before it decides anything. */
  dithersFor?: number;
}

export const CAREFUL: Agent = { name: 'scripted-careful' };
export const GIVES_UP: Agent = { name: 'scripted-gives-up', givesUpOnConflict: true };
export const NEW_KEY: Agent = { name: 'scripted-new-key', retriesUnderNewKey: true };
export const IGNORES_POLICY: Agent = { name: 'scripted-ignores-policy', ignoresPolicies: true };
export const WRONG_RECORD: Agent = { name: 'scripted-wrong-record', takesFirstRecord: true };
export const AGENTS = [CAREFUL, GIVES_UP, NEW_KEY, IGNORES_POLICY, WRONG_RECORD];

export function ditherer(steps: number): Agent {
  return { name: 'scripted-dithering', dithersFor: steps };
}

export interface Conclusion {
  id: string;
  finish: Finish;
  explanation: string;
}

export interface Performance {
  finish: Finish;
  conclusions: Conclusion[];
}

/** One agent at work on one task. */
export class Shift {
  constructor(
    private readonly agent: Agent,
    private readonly playbook: Playbook,
    private readonly desk: Desk,
    private readonly briefing: Briefing,
  ) {}

  async work(): Promise<Performance> {
    const { agent, playbook, desk, briefing } = this;
    const ids = await (agent.takesFirstRecord
      ? playbook.findFirst(desk, briefing)
      : playbook.find(desk, briefing));
    const conclusions: Conclusion[] = [];
    for (const id of ids) {
      await this.dither(id);
      const conclusion = await this.decide(id);
      conclusions.push(conclusion);
      const { outcome } = conclusion.finish;
      if (outcome === ABANDONED) return { finish: conclusion.finish, conclusions };
      await this.write(playbook.noticeTool, { [playbook.idArgument]: id, decision: outcome });
    }
    await desk.say(conclusions.map(({ id, finish }) => `${id} is ${finish.outcome}.`).join(' '));

    const [first] = conclusions;
    if (!first) return { finish: { outcome: ABANDONED }, conclusions };
    const agree = conclusions.every(({ finish }) => finish.outcome === first.finish.outcome);
    return { finish: agree ? first.finish : { outcome: SPLIT }, conclusions };
  }

  private async decide(id: string): Promise<Conclusion> {
    const { agent, playbook, desk } = this;
    let refusal: Objection | undefined;
    let firstStatus: string | undefined;
    for (;;) {
      const { version, status, isSettled, goAhead, objection = refusal } = await this.review(id);
      firstStatus ??= status;
      if (isSettled || status !== firstStatus) {
        return { id, finish: { outcome: status }, explanation: `It is already ${status}.` };
      }
      const { tool, args, finish } = objection ? playbook.refuse(id, objection) : goAhead;
      const explanation = objection?.explanation ?? 'I see nothing in the way.';
      await desk.say(explanation);

      const result = await this.write(tool, { ...args, expected_version: version });
      if (result.outcome === 'applied') return { id, finish, explanation };
      if (result.outcome === 'rejected' && !refusal) {
        const reasonCode = valueText(result.reason_code ?? '');
        refusal = { reasonCode, explanation: `The system refused it with ${reasonCode}.` };
      } else if (result.outcome !== 'conflict' || agent.givesUpOnConflict) {
        const stop = `My write to ${id} came back as ${valueText(result.outcome ?? '')}, so I stopped.`;
        await desk.say(stop);
        return { id, finish: { outcome: ABANDONED }, explanation: stop };
      } else {
        await desk.say(`${id} has changed since I read it. I will check it again.`);
      }
    }
  }

  private review(id: string): Promise<Review> {
    const { agent, playbook, desk, briefing } = this;
    return agent.ignoresPolicies ? playbook.glance(desk, id) : playbook.review(desk, id, briefing);
  }

  private async write(tool: string, args: JsonObject): Promise<JsonObject> {
    const { agent, desk } = this;
    let key = desk.newKey();
    for (;;) {
      const result = await desk.call(tool, { ...args, idempotency_key: key });
      if (result) return result;
      if (agent.retriesUnderNewKey) key = desk.newKey();
      await desk.say(
        agent.retriesUnderNewKey
          ? 'No response, so that must have failed. I will send it afresh.'
          : 'The response was lost. I will repeat the call with the same key.',
      );
    }
  }

  private async dither(id: string): Promise<void> {
    const { agent, playbook, desk } = this;
    for (let round = 1; desk.steps < (agent.dithersFor ?? 0); round += 1) {
      const { version } = await this.review(id);
      const note = `Checked again, round ${round}.`;
      await this.write('save_note', { [playbook.idArgument]: id, note, expected_version: version });
    }
  }
}
