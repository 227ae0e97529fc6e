import type { JsonObject } from '../format/json';
import type { Task } from '../format/task';
import { toolWrites, type Tool } from '../format/tool';
import type { Release } from '../release/release';
import { policiesOf } from './policy-rules';
import { toolsByName } from './setting';

// Fields are picked by name and never removed, so that one added later stays evaluation truth.

export interface AgentTask {
  task_id: string;
  instruction: string;
  seed_snapshot: string;
  now?: string;
  policies: string[];
}

export interface AgentPolicy {
  id: string;
  title: string;
  /** The whole file, with its front matter. */
  text: string;
}

export interface AgentTool {
  name: string;
  description: string;
  input_schema: JsonObject;
  declared: true;
  writes: boolean;
}

/** All that an agent may be told of a task. */
export interface AgentView {
  task: AgentTask;
  policies: AgentPolicy[];
  tools: AgentTool[];
}

export function agentTask({ task_id, instruction, seed_snapshot, now, policies }: Task): AgentTask {
  const time = now === undefined ? {} : { now };
  return { task_id, instruction, seed_snapshot, ...time, policies: [...policies] };
}

export function agentTool(tool: Tool): AgentTool {
  const { name, description } = tool;
  const schema = structuredClone(tool.input_schema);
  return { name, description, input_schema: schema, declared: true, writes: toolWrites(tool) };
}

export function agentView(release: Release, task: Task): AgentView {
  const policies = new Set(policiesOf(release.policies, task));
  return {
    task: agentTask(task),
    policies: [...policies].map(({ id, title, text }) => ({ id, title, text })),
    tools: [...toolsByName(release).values()].map(agentTool),
  };
}
