import { McpServer, type CallToolResult, type Tool as McpTool } from '@modelcontextprotocol/server';
import type { AgentTool, AgentView } from '../../core/engine/agent-view';
import { FINISH_TOOL } from '../../core/engine/contract/contract';
import type { Reply } from '../../core/engine/run';
import { InputError } from '../../core/errors';
import { stringifyJson } from '../../core/format/json';
import { packageVersion } from '../package-root';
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

/** Offers the task as instructions, as a prompt and as resources, since clients differ in what they show. */
export function taskServer(session: Session): McpServer {
  const { view } = session;
  const text = briefing(view);
  const mcp = new McpServer({ name: 'waybill', version: packageVersion() }, { instructions: text });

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

  // With `registerTool`, the SDK would answer bad arguments and unknown tools itself, unlogged.
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', () => ({ tools: [...view.tools.map(listed), FINISH] }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    try {
      return toolResult(await session.call(params.name, params.arguments ?? {}));
    } catch (error) {
      if (error instanceof InputError) return failure(error.message);
      // Its message may quote a query, and so a hidden value.
      console.error(error);
      return failure('The environment failed, and the call was not made.');
    }
  });
  return mcp;
}

function briefing({ task, policies }: AgentView): string {
  return [
    `# Task ${task.task_id}`,
    task.instruction,
    ...(task.now === undefined ? [] : [`The time is ${task.now}.`]),
    `When you are done, call \`${FINISH_TOOL}\` with the outcome.`,
    ...policies.flatMap(({ id, text }) => [`# Policy ${id}`, text.trim()]),
  ].join('\n\n');
}

function listed({ name, description, input_schema, writes }: AgentTool): McpTool {
  const inputSchema = { ...input_schema, type: 'object' } as const;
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
