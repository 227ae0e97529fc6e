import type { Change } from '../../format/change';
import { jsonEqual } from '../../format/json';
import type { ScheduledEvent } from '../../format/task';
import { keyLabel, rowId, type Key } from '../../format/values';
import { statesFact } from '../../grading/states-fact';
import { endingOf } from '../compile/jobs';
import { keyIn } from '../compile/tables';
import type { Random } from '../random';
import { refuse } from '../rows/problems';
import { listed } from '../rows/templates';
import type { Order, Sketch } from './attempt';
import { jsonRow } from './facts';
import { describe, findRecords, type Description } from './find';
import { factsAt, factsIn, judge, type Judgement, type Terms } from './judge';
import type { SharedSource } from './rows';
import { changesBetween, State } from './state';
import { finishOf, readingsOf } from './verdict';

/** A task whose rows have been found to give what was ordered. */
export interface Case extends Sketch {
  terms: Terms;
  keys: Key[];
  decoy: Key | undefined;
  instruction: string;
  description: Description | undefined;
  judgement: Judgement;
  events: ScheduledEvent[];
}

/** Judges a sketch from its rows alone, and refuses it unless it ends as ordered. */
export function verify(
  sketch: Sketch,
  order: Order,
  { shared, now, random }: { shared: SharedSource; now: string; random: Random },
): Case {
  const { cast, wording, policies, start, later } = sketch;
  const { job, path, outcome, breaks, isDisputed } = order.variant;
  // A rule that is not in force must hold too, since a tool may still enforce it.
  const terms = {
    job,
    rules: job.rules,
    readings: readingsOf(policies),
    now,
    anywhere: cast.records[0],
  };
  const keys = cast.records.map(({ key }) => key);
  const atStart = judge(terms, new State(start, shared), keys);
  const judgement = later ? judge(terms, new State(later.rows, shared), keys) : atStart;

  const [verdict] = judgement.verdicts;
  const ended = finishOf(judgement.verdicts).outcome;
  const isAsOrdered =
    job.batch ?? (verdict?.rule === breaks[0] && (!isDisputed || verdict?.isDisputed));
  if (ended !== outcome || !isAsOrdered) {
    const cause = verdict?.rule ? `, by the rule ${verdict.rule.name}` : '';
    refuse(path, `a task of ${job.name} that should end as ${outcome} ends as ${ended}${cause}`);
  }

  const state = new State(start, shared);
  const facts = factsAt(terms, state, cast.records[0].key);
  const { text, search } = wording;
  const description = search && describe(search, facts);
  if (description) {
    const found = findRecords(job, description, state, (row) => factsIn(terms, state, row));
    const foundKeys = found.map((row) => keyIn(job.subject.about.table, jsonRow(row)));
    if (!jsonEqual(foundKeys, keys) || [...description.values.values()].includes(null)) {
      refuse(text.path, 'it does not tell its record from the others');
    }
  }
  const ids = listed(keys.map(keyLabel));
  const instruction = text.render(facts.with({ ids }), random).replace(/ {2,}/g, ' ').trim();
  const { answer } = endingOf(job, verdict?.outcome ?? job.outcome);
  if (answer[0] && judgement.answer.includes('')) refuse(answer[0].path, 'it comes to no text');
  if (answer[0] && judgement.answer.every((fact) => statesFact(instruction, fact))) {
    refuse(answer[0].path, 'the instruction already gives it');
  }
  const events = eventsOf(sketch, order, atStart, judgement);
  return {
    ...sketch,
    terms: { ...terms, rules: job.rules.filter(order.inForce) },
    keys,
    decoy: cast.decoys[0]?.key,
    // Grading cannot tell which of two small numbers in a sentence is the answer.
    instruction: /^\d\d?$/.test(judgement.answer.join(' '))
      ? `${instruction} Answer with the number alone.`
      : instruction,
    description,
    judgement,
    events,
  };
}

/** Each event counts the calls of one write tool, so no number of reads moves it. */
function eventsOf(
  { cast, start, later }: Sketch,
  { variant: { job, path }, complications }: Order,
  atStart: Judgement,
  atEnd: Judgement,
): ScheduledEvent[] {
  const events: ScheduledEvent[] = [];
  const [planned] = atStart.verdicts;
  const firstWrite = planned?.steps[0]?.tool.name;
  if (later) {
    if (!planned || !endingOf(job, planned.outcome).checksVersion) {
      refuse(path, 'a mid-episode change needs a first step that takes expected_version');
    }
    const { table, key } = cast.records[0];
    const changes = changesBetween(start, later.rows, job.subject.vocabulary.tables);
    const isTouched = changes.some((one) => rowId(one.table, one.key) === rowId(table, key));
    const touch: Change[] = isTouched ? [] : [{ table, key, op: 'update', set: {} }];
    events.push({ step: 1, tool: firstWrite, actor: later.actor, changes: [...touch, ...changes] });
  }
  if (!complications.includes('lost_response')) return events;

  const steps = atEnd.verdicts
    .flatMap((verdict) => verdict.steps)
    .filter(({ takesKey }) => takesKey);
  // A version check already stops a second decision. A second notice is stopped only by its key.
  const struck = [steps[0], steps.find(({ takesVersion }) => !takesVersion)];
  const tools = new Set(struck.flatMap((step) => step?.tool.name ?? []));
  const fault = 'drop_response';
  if (tools.size === 0) return [...events, { step: 1, fault }];
  for (const tool of tools)
    events.push({ step: later && tool === firstWrite ? 2 : 1, tool, fault });
  return events;
}
