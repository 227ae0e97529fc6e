import {
  McpServer,
  type CallToolResult,
  type JSONRPCMessage,
  type Tool as McpTool,
} from '@modelcontextprotocol/server';
import type { Reply } from '../../core/engine/run';
import { InputError } from '../../core/errors';
import { FINISH_TOOL } from '../../core/format/episode';
import { isJsonObject, stringifyJson, type Json } from '../../core/format/json';
import type { AgentTool } from '../../core/play/agent-view';
import { packageVersion } from '../package-root';
import { fullBriefing, policiesToolName, shortBriefing } from './briefing';
import type { Session } from './session';

const MARKDOWN = 'text/markdown';
const INTERRUPTED =
  'Interrupted: the connection dropped before a response came. The call may or may not have taken effect.';

// It lists no outcomes: which of them a task allows is evaluation truth.
const FINISH: McpTool = {
  name: FINISH_TOOL,
  description: 'End the episode, and say how it ended. No call can follow.',
  inputSchema: {
    type: 'object',
    required: ['outcome'],
    properties: {
      outcome: { type: 'string', description: 'One word, as the task or its policies name it.' },
      reason_code: { type: 'string', description: 'Where the outcome needs a reason.' },
      answer: { type: 'string', description: 'What you tell the user, with any facts asked for.' },
    },
  },
};

/** Offers the task as instructions, as a prompt, as resources and through a tool, since clients differ in what they show. */
export function taskServer(session: Session): McpServer {
  const { view } = session;
  const text = fullBriefing(view);
  const instructions = shortBriefing(view);
  const mcp = new McpServer({ name: 'waybill', version: packageVersion() }, { instructions });

  mcp.registerPrompt('task', { description: 'The task and its policies.' }, () => ({
    messages: [{ role: 'user', content: { type: 'text', text } }],
  }));
  const documents = [
    { name: 'task', path: 'task', title: view.task.task_id, text: view.task.instruction },
    ...view.policies.map(({ id, title, text }) => {
      return { name: id, path: `policies/${encodeURIComponent(id)}`, title, text };
    }),
  ];
  for (const { name, path, title, text } of documents) {
    mcp.registerResource(name, `waybill://${path}`, { title, mimeType: MARKDOWN }, (uri) => ({
      contents: [{ uri: uri.href, mimeType: MARKDOWN, text }],
    }));
  }

  const policies: McpTool = {
    name: policiesToolName(view),
    description: 'Read the task in full, and the policies that you must follow.',
    inputSchema: { type: 'object', properties: {} },
    annotations: { readOnlyHint: true },
  };
  const tools = [...view.tools.map(listed), policies, FINISH];

  // With `registerTool`, the SDK would answer bad arguments and unknown tools itself, unlogged.
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    // Reading the briefing is no step, or it would shift the task's scheduled events.
    if (params.name === policies.name) return { content: [{ type: 'text', text }] };
    try {
      return toolResult(await session.call(params.name, params.arguments?.given ?? {}));
    } catch (error) {
      if (error instanceof InputError) return failure(error.message);
      // Its message may quote a query, and so a hidden value.
      console.error(error);
      return failure('The environment failed, and the call was not made.');
    }
  });
  return mcp;
}

/** The SDK would turn away arguments that are no object, unlogged. In a box, they reach the episode. */
export function boxArguments(message: JSONRPCMessage): JSONRPCMessage {
  if (!('method' in message) || message.method !== 'tools/call') return message;
  const { params } = message;
  return { ...message, params: { ...params, arguments: { given: params?.arguments } } };
}

/** Clients refuse the whole list of tools over a property whose schema is `true` or `false`. */
function asObjectSchema([name, schema]: [string, Json]): [string, Json] {
  return [name, schema === true ? {} : schema === false ? { not: {} } : schema];
}

function listed({ name, description, input_schema, writes }: AgentTool): McpTool {
  const { properties } = input_schema;
  const spelt = isJsonObject(properties) && {
    properties: Object.fromEntries(Object.entries(properties).map(asObjectSchema)),
  };
  const inputSchema = { ...input_schema, ...spelt, type: 'object' } as McpTool['inputSchema'];
  return { name, description, inputSchema, annotations: { readOnlyHint: !writes } };
}

function toolResult(reply: Reply): CallToolResult {
  if (reply.interrupted) return failure(INTERRUPTED);
  const { result, hint } = reply;
  const texts = [stringifyJson(result), ...(hint === undefined ? [] : [hint])];
  return {
    content: texts.map((text) => ({ type: 'text', text })),
    structuredContent: result,
    isError: result.outcome === 'invalid' || result.outcome === 'error',
  };
}

function failure(text: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}
