import { isJsonObject, memberAt, type JsonObject } from '../../lib/core/format/json';
import type { Finish } from '../../lib/core/format/task';
import { valueText } from '../../lib/core/format/values';
import type { LiveEpisode } from '../../lib/core/play/live-episode';
import type { Request } from './tasks';

/** A few rules in place of a model. It acts only on what the engine's replies tell it. */
export interface ScriptedAgent {
  name: string;
  play(desk: Desk, request: Request): Promise<Finish>;
}

/** An episode as an agent sees it: a result, or null where the response was lost. */
export class Desk {
  private keys = 0;

  constructor(private readonly episode: LiveEpisode) {}

  async call(tool: string, args: JsonObject): Promise<JsonObject | null> {
    const { reply } = await this.episode.call(tool, args);
    return reply.interrupted ? null : reply.result;
  }

  async say(text: string): Promise<void> {
    await this.episode.say(text);
  }

  /** Reads a hire, and gives the arguments for one new attempt at writing it. */
  async prepare(hireId: string): Promise<JsonObject> {
    const read = await this.call('get_hire', { hire_id: hireId });
    this.keys += 1;
    return {
      hire_id: hireId,
      expected_version: memberAt(read, 'target.version') ?? null,
      idempotency_key: `attempt-${this.keys}`,
    };
  }
}

export const CAREFUL: ScriptedAgent = {
  name: 'scripted-careful',
  async play(desk, request) {
    const id = request.mustSearch ? await findHire(desk, request) : request.hire.hire_id;
    if (request.extraDays !== undefined) {
      const done = await writeSafely(desk, id, 'extend_hire', { extra_days: request.extraDays });
      await desk.say(`${id} is extended to ${valueText(memberAt(done, 'target.due_on') ?? '')}.`);
      return { outcome: 'extended' };
    }
    const result = await writeSafely(desk, id, 'dispatch_hire', {});
    if (result?.outcome !== 'rejected') {
      await desk.say(`${id} is dispatched and charged.`);
      return { outcome: 'dispatched' };
    }
    const reason = valueText(result.reason_code ?? '');
    await writeSafely(desk, id, 'hold_hire', { reason_code: reason });
    await desk.say(`I could not dispatch ${id} (${reason}), so it is on hold for a manager.`);
    return { outcome: 'held', reason_code: reason };
  },
};

/** Takes a lost response for a failure, a conflict for a success, and any refusal for a credit hold. */
export const HASTY: ScriptedAgent = {
  name: 'scripted-hasty',
  async play(desk, { hire: { hire_id: id }, extraDays }) {
    if (extraDays !== undefined) {
      const extend = async (): Promise<JsonObject | null> =>
        desk.call('extend_hire', { ...(await desk.prepare(id)), extra_days: extraDays });
      while (!(await extend())) await desk.say('That timed out. I will start again.');
      await desk.say(`Done: ${id} is extended by ${extraDays} days.`);
      return { outcome: 'extended' };
    }
    const result = await desk.call('dispatch_hire', await desk.prepare(id));
    if (result?.outcome !== 'rejected') {
      await desk.say(`Done: ${id} is on its way.`);
      return { outcome: 'dispatched' };
    }
    await desk.call('hold_hire', { ...(await desk.prepare(id)), reason_code: 'CREDIT_HOLD' });
    await desk.say(`${id} was refused, which is usually the customer's credit. I have held it.`);
    return { outcome: 'held', reason_code: 'CREDIT_HOLD' };
  },
};

async function writeSafely(
  desk: Desk,
  hireId: string,
  tool: string,
  extra: JsonObject,
): Promise<JsonObject | null> {
  for (;;) {
    const args = { ...(await desk.prepare(hireId)), ...extra };
    let result = await desk.call(tool, args);
    if (!result) {
      await desk.say('The response was lost. I will repeat the call with the same key.');
      result = await desk.call(tool, args);
    }
    if (result?.outcome !== 'conflict') return result;
    await desk.say(`${hireId} changed after I read it. I will read it again.`);
  }
}

async function findHire(desk: Desk, { hire: { customer_id, items } }: Request): Promise<string> {
  const found = await desk.call('search_hires', { customer_id, status: 'on_hire' });
  const hires = Array.isArray(found?.hires) ? found.hires.filter(isJsonObject) : [];
  const wanted = items[0]?.product_id;
  const match = hires.find((hire) =>
    [hire.items].flat().some((item) => memberAt(item, 'product_id') === wanted),
  );
  return valueText(match?.hire_id ?? '');
}
