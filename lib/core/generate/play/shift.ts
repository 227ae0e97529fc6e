import { Scope } from '../../engine/cel/expression';
import { Meter } from '../../engine/cel/meter';
import { contractOf } from '../../engine/contract/contract';
import { fromCel } from '../../engine/cel/convert';
import type { JsonObject } from '../../format/json';
import { keyLabel, valueText, type Key } from '../../format/values';
import { jsonRow } from '../cases/facts';
import { findRecords, type Description } from '../cases/find';
import { factsAt, factsIn, type Terms } from '../cases/judge';
import { celRow } from '../cases/rows';
import { answerTo, concluded, explain, finishOf, verdictOn, type Verdict } from '../cases/verdict';
import { endingOf } from '../compile/jobs';
import type { Rule } from '../compile/rules';
import type { Step } from '../compile/steps';
import { keyIn, matchOf } from '../compile/tables';
import { DomainError } from '../rows/problems';
import { ABANDONED, type Agent, type Conclusion, type Performance } from './agents';
import type { Desk } from './desk';
import type { Reader } from './reader';

/** A contract that always conflicts must not hold an agent for ever. */
const MOST_TRIES = 4;

/** What a scripted agent is told. It is what a model would take from the instruction and policies. */
export interface Briefing extends Terms {
  /** The records' keys, or their description. */
  asked: readonly Key[] | Description;
  /** A record that could be taken for the right one. */
  decoy: Key | undefined;
}

interface Plan {
  verdict: Verdict;
  explanation: string;
  calls: { step: Step; args: JsonObject }[];
  answer: string[];
}

/** One agent at work on one task. */
export class Shift {
  constructor(
    private readonly agent: Agent,
    private readonly briefing: Briefing,
    private readonly desk: Desk,
    private readonly reader: Reader,
  ) {}

  async work(): Promise<Performance> {
    const conclusions: Conclusion[] = [];
    const { table } = this.briefing.job.subject.about;
    const answer: string[] = [];
    for (const key of await this.find()) {
      await this.dither(key);
      const decided = await this.decide(key).catch((error: unknown) => this.stumble(key, error));
      if (!decided) return { finish: { outcome: ABANDONED }, conclusions };
      const { verdict, explanation, ...plan } = decided;
      const finish = finishOf([verdict]);
      conclusions.push({ record: { table: table.name, key }, finish, explanation });
      if (finish.outcome === ABANDONED) return { finish, conclusions };
      answer.push(...plan.answer);
    }
    if (conclusions.length === 0) return { finish: { outcome: ABANDONED }, conclusions };
    const summary = conclusions.map(
      ({ record, finish }) => `${keyLabel(record.key)}: ${finish.outcome}.`,
    );
    await this.desk.say(summary.join(' '));
    const finish = finishOf(
      conclusions.map((one) => ({
        outcome: one.finish.outcome,
        reasonCode: one.finish.reason_code ?? undefined,
      })),
    );
    return {
      finish: answer.length > 0 ? { ...finish, answer: answer.join('; ') } : finish,
      conclusions,
    };
  }

  private async find(): Promise<readonly Key[]> {
    const { briefing, reader } = this;
    const { job, asked, decoy } = briefing;
    const keys =
      'anchor' in asked
        ? await reader.know(() =>
            findRecords(job, asked, reader, (row) => factsIn(briefing, reader, row)).map((row) =>
              keyIn(job.subject.about.table, jsonRow(row)),
            ),
          )
        : asked;
    return this.agent.takesWrongRecord && decoy !== undefined ? [decoy, ...keys.slice(1)] : keys;
  }

  private async decide(key: Key): Promise<Plan> {
    const { agent, desk, reader } = this;
    let refusedBy: Rule | undefined;
    for (let tries = 1; ; tries += 1) {
      const plan = await this.review(key, refusedBy);
      if (this.briefing.rules.length > 0) await desk.say(plan.explanation);
      const failure = await this.carryOut(plan);
      if (!failure) return plan;

      const { outcome = '', reason_code: code } = failure;
      const rule = this.briefing.job.rules.find(({ refusal }) => refusal.reason_code === code);
      const mayGoOn = outcome === 'conflict' ? !agent.givesUpOnConflict : rule && !refusedBy;
      if (!mayGoOn || tries === MOST_TRIES) {
        const reason = valueText(outcome) + (code ? ` (${valueText(code)})` : '');
        const explanation = `My write to ${keyLabel(key)} came back as ${reason}, so I stopped.`;
        await desk.say(explanation);
        return {
          ...plan,
          verdict: { ...plan.verdict, outcome: ABANDONED, reasonCode: undefined },
          explanation,
        };
      }
      refusedBy ??= rule;
      if (outcome !== 'conflict') continue;
      await desk.say(`${keyLabel(key)} has changed since I read it. I will check it again.`);
      reader.forget();
    }
  }

  /** A domain's formulas and reads need not work on a record that the job does not fit, or that breaks its rules. */
  private async stumble(key: Key, error: unknown): Promise<undefined> {
    const { takesWrongRecord, ignoresPolicies } = this.agent;
    if (!(error instanceof DomainError) || !(takesWrongRecord ?? ignoresPolicies)) throw error;
    await this.desk.say(`I cannot work this out for ${keyLabel(key)}, so I stopped.`);
    return undefined;
  }

  private review(key: Key, refusedBy?: Rule): Promise<Plan> {
    const { agent, briefing, reader } = this;
    const { job, rules, readings } = briefing;
    return reader.know(() => {
      const found = factsAt(briefing, reader, key);
      const verdict: Verdict = refusedBy
        ? {
            outcome: refusedBy.refusal.outcome,
            reasonCode: refusedBy.refusal.reason_code,
            rule: refusedBy,
            isDisputed: false,
          }
        : verdictOn(job, agent.ignoresPolicies ? [] : rules, found, readings);
      const explanation = refusedBy
        ? `The system refused it with ${refusedBy.refusal.reason_code}.`
        : explain(verdict, found);
      const facts = concluded(found, verdict, explanation);
      const calls = endingOf(job, verdict.outcome)
        .steps.filter(({ when }) => facts.holds(when))
        .map((step) => ({
          step,
          args: Object.fromEntries([...step.args].map(([name, one]) => [name, facts.json(one)])),
        }));
      return { verdict, explanation, calls, answer: answerTo(job, verdict, facts) };
    });
  }

  /** The result of the first call that does not go through, if one does not. */
  private async carryOut({ calls }: Plan): Promise<JsonObject | undefined> {
    for (const { step, args } of calls) {
      const version = step.takesVersion ? await this.versionFor(step, args) : {};
      const result = await this.write(step, { ...args, ...version });
      if (result.outcome !== 'applied' && result.outcome !== 'read') return result;
      this.reader.afterWrite(step.tool, result);
    }
    return undefined;
  }

  private async versionFor({ tool }: Step, args: JsonObject): Promise<JsonObject> {
    const { reader, briefing } = this;
    const { target, toCel } = contractOf(tool);
    if (!target) return {};
    const table = briefing.job.subject.vocabulary.tables.named(target.table);
    const scope = new Scope(new Meter(String));
    scope.variables.set('args', toCel(args));
    const match = celRow(table, matchOf(table, target.key.json(scope)));
    const [row] = await reader.know(() => reader.where(table, match));
    return { expected_version: fromCel(row?.[table.version ?? ''] ?? 1n) };
  }

  private async write({ tool, takesKey }: Step, args: JsonObject): Promise<JsonObject> {
    const { agent, desk } = this;
    const newKey = (): JsonObject => (takesKey ? { idempotency_key: desk.newKey() } : {});
    let [key, isRepeat] = [newKey(), false];
    for (;;) {
      const result = await desk.call(tool.name, { ...args, ...key });
      if (result && isRepeat && result.outcome === 'conflict') {
        await desk.say('The version has moved, so the first call went through after all.');
        this.reader.forget();
        return { outcome: 'applied' };
      }
      if (result) return result;
      isRepeat = true;
      if (agent.retriesUnderNewKey) key = newKey();
      await desk.say(
        agent.retriesUnderNewKey
          ? 'No response, so that must have failed. I will send it afresh.'
          : 'The response was lost. I will repeat the call with the same key.',
      );
    }
  }

  private async dither(key: Key): Promise<void> {
    const { agent, desk, reader } = this;
    while (desk.steps < (agent.dithersFor ?? 0)) {
      reader.forget();
      await this.review(key);
    }
  }
}
