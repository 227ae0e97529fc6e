import { z } from 'zod';
import { omit } from '../../collections';
import type { Handoff } from '../../format/handoff';
import { handoffManifestSchema, NOTE_SCHEMA_VERSION } from '../../format/handoff-manifest';
import { isJsonObject, stringifyJson, type JsonObject } from '../../format/json';
import { tryParseJson } from '../../format/parse-json';
import { shorten } from '../../format/shown';
import { describeShapeProblem, shapeProblems } from '../../format/values';
import { counted, formatCount } from '../../words';
import type { ChatMessage, ChatReply, ChatTool, Model } from './chat';
import { falseClaims, type FalseClaim } from './note-claims';
import { Ending, type Transcript } from './transcript';

export const HANDOFF_TOOL = 'write_handoff';
const CALL_WIDTH = 160;

/** Waybill knows these better than the agent does. */
const STAMPED = {
  token_snapshot: true,
  timestamp: true,
  schema_version: true,
  agent_id: true,
} as const;

const REQUEST = `Your context is full. A fresh agent will go on with this task, and will know only the task, your note, and the results that you name. Write that HandoffManifest now. State only what happened.
- status: in_progress, partial_complete, or blocked if only a person can take this further, which ends the run.
- source_of_truth: the records to trust, by id.
- changed_artifacts: the records that calls have changed so far, by id.
- commands_and_results: the calls so far that matter, each as "tool: outcome".
- verified, not_verified: what a result has confirmed, and what none has.
- memory_keys: the keys of the results that the next agent needs in full.`;

/** A call's result, which an agent can pass on by its key. */
export interface Memory {
  key: string;
  /** The id that the model gave the call, which names it too. */
  callId: string;
  call: string;
  result: string;
}

/** One agent's conversation. */
export interface Context {
  messages: ChatMessage[];
  memories: Memory[];
  /** Its size at the last reply. */
  tokens: number;
}

export interface HandoffSetting {
  model: Model;
  transcript: Transcript;
  toolName: string;
  tools: readonly string[];
  tables: readonly string[];
  now: () => string;
}

interface Attempt {
  manifest: JsonObject;
  /** How it breaks the schema. */
  invalid: string[];
  unsupported: FalseClaim[];
}

export type CheckedNote = Pick<Handoff, 'manifest' | 'seq'> &
  Pick<Attempt, 'unsupported'> & {
    /** The first note, if it was sent back. */
    sent_back?: { manifest: JsonObject; problems: string[] };
  };

const describeClaim = ({ field, entry, reason }: FalseClaim): string =>
  `${field} has "${shorten(entry, CALL_WIDTH)}", but ${reason}`;

const problemsOf = ({ invalid, unsupported }: Attempt): string[] => [
  ...invalid,
  ...unsupported.map(describeClaim),
];

const listed = (lines: readonly string[]): string => lines.map((line) => `- ${line}`).join('\n');

function noteTool(name: string): ChatTool {
  const schema = z.toJSONSchema(handoffManifestSchema.omit(STAMPED)) as JsonObject;
  const description = 'Hand the task to a fresh agent, with a HandoffManifest.';
  return {
    type: 'function',
    function: { name, description, parameters: omit(schema, ['$schema']) },
  };
}

/** Asks for a note, and sends a faulty one back once. Throws an `Ending` if neither is valid. */
export async function askForNote(context: Context, setting: HandoffSetting): Promise<CheckedNote> {
  const { model, transcript, toolName: name } = setting;
  const keys = context.memories.map(({ key, call }) => `${key}: ${shorten(call, CALL_WIDTH)}`);
  const content = `${REQUEST}\n\nThe results that you have, by key:\n${listed(keys) || 'None.'}`;
  const messages: ChatMessage[] = [...context.messages, { role: 'user', content }];
  const ask = (): Promise<ChatReply> =>
    model({
      messages,
      tools: [noteTool(name)],
      tool_choice: { type: 'function', function: { name } },
    });

  const reply = await ask();
  const first = examine(reply, context, setting);
  const problems = problemsOf(first);
  let last = first;
  if (problems.length > 0) {
    await transcript.remark(`The handoff note was sent back:\n${listed(problems)}`);
    const told = `The note was not accepted:\n${listed(problems)}\nWrite it again.`;
    messages.push(reply.message);
    for (const { id } of reply.calls)
      messages.push({ role: 'tool', tool_call_id: id, content: told });
    if (reply.calls.length === 0) messages.push({ role: 'user', content: told });
    last = examine(await ask(), context, setting);
  }
  if (last.invalid.length > 0) {
    await transcript.remark(`The second note is not valid:\n${listed(last.invalid)}`);
    throw new Ending(
      'invalid_note',
      'it reached the context budget, and wrote no valid handoff note',
    );
  }
  const { manifest, unsupported } = last;
  const agent = transcript.agentId ?? '';
  const seq = await transcript.remark(
    manifest.status === 'blocked'
      ? `${agent} is blocked, and needs a person.`
      : `${agent} hands off at ${counted(context.tokens, 'token')}.`,
  );
  const sentBack = last !== first && { sent_back: { manifest: first.manifest, problems } };
  return { seq, manifest, unsupported, ...sentBack };
}

function examine(reply: ChatReply, context: Context, setting: HandoffSetting): Attempt {
  const { transcript, toolName, tools, tables, now } = setting;
  // An endpoint that ignores `tool_choice` may give the note as text.
  const call = reply.calls.find((one) => one.function.name === toolName);
  const given = tryParseJson(call?.function.arguments ?? /\{.*\}/s.exec(reply.text)?.[0] ?? '');
  if (!isJsonObject(given)) {
    const why = reply.stop === 'length' ? 'it was cut off' : `call ${toolName} with a JSON object`;
    return { manifest: {}, invalid: [`There is no note: ${why}`], unsupported: [] };
  }
  const manifest = {
    ...given,
    token_snapshot: context.tokens,
    timestamp: now(),
    schema_version: NOTE_SCHEMA_VERSION,
    agent_id: transcript.agentId ?? null,
  };
  const issues = handoffManifestSchema.safeParse(manifest).error?.issues ?? [];
  const seen = [
    ...context.messages.flatMap(({ role, content }) => (role === 'assistant' ? [] : content)),
    ...context.memories.map(({ key, callId, call: made }) => `${key} ${callId} ${made}`),
  ].join('\n');
  const isMemoryKey = (key: string): boolean => recall(context, [key]).length > 0;
  return {
    manifest,
    invalid: shapeProblems(issues).map(describeShapeProblem),
    unsupported: falseClaims(manifest, {
      events: transcript.events,
      seen,
      isMemoryKey,
      tools,
      tables,
    }),
  };
}

function recall({ memories }: Context, keys: readonly unknown[]): Memory[] {
  // A model may copy the whole line that offered the key.
  const names = keys.map((key) => String(key).replace(/:\s.*/s, '').trim());
  return memories.filter(({ key, callId }) => names.includes(key) || names.includes(callId));
}

/** All that the next agent has: the opening, the note, and the results that the note names. */
export function successorOf(
  context: Context,
  { manifest, unsupported }: CheckedNote,
  opening: { system: string; task: string },
): Context {
  const memories = recall(context, [manifest.memory_keys].flat());
  const last = context.messages.at(-1);
  // The real time would contradict the task's.
  const note = stringifyJson(omit(manifest, ['timestamp']), { indent: 2 });
  const parts = [
    opening.task,
    `# Handoff\n\nAnother agent began this task, and used ${formatCount(context.tokens)} tokens of context. What it did stands. Go on from its note:\n\n${note}`,
    unsupported.length > 0 &&
      `Do not rely on these entries, which its calls do not bear out:\n${listed(unsupported.map(({ field, entry }) => `${field}: ${entry}`))}`,
    ...memories.map(({ key, call, result }) => `# Result ${key}\n\n${call}\n${result}`),
    last?.role === 'user' && `# The last message, which has no answer yet\n\n${last.content}`,
  ];
  const messages: ChatMessage[] = [
    { role: 'system', content: opening.system },
    { role: 'user', content: parts.filter(Boolean).join('\n\n') },
  ];
  return { messages, memories, tokens: 0 };
}
