import type { Bytes } from '../../bytes';
import type { Task } from '../../format/task';
import { referenceOf } from '../../grading/from-run';
import type { Release } from '../../release/release';
import type { Plan } from '../plan/plan';
import { CAREFUL } from '../play/agents';
import { playEpisode } from '../play/episode';
import type { Stages } from '../play/stage';
import type { ReleaseWriter } from './release-writer';
import { linesBytes } from './table-bytes';

/** The tasks, the policies that they list, and the waivers of their deliberate conflicts. */
export async function writeTasks(
  plan: Plan,
  stages: Stages,
  writer: ReleaseWriter,
  advance: (tasks: number) => void,
): Promise<void> {
  const { domain } = plan;
  const listed = new Set<string>();
  const waivers: object[] = [];
  const indexes = Array.from({ length: plan.tasks }, (_, index) => index);

  const chunks = stages.each(indexes, Infinity, async (release, planned): Promise<Bytes[]> => {
    const solved: Task[] = [];
    for (const { task } of planned) {
      solved.push(await withReference(plan, release, task));
      for (const id of task.policies) listed.add(id);
      if (!task.tags.includes('with_conflicting_policies')) continue;
      waivers.push({
        code: 'policy.conflict',
        subject: task.task_id,
        reason: domain.conflictWaiver,
      });
    }
    advance(planned.length);
    return [linesBytes(solved)];
  });
  if (plan.tasks > 0) await writer.lines('tasks.jsonl', 'tasks', chunks);
  if (waivers.length > 0) await writer.lines('waivers.jsonl', 'waivers', [linesBytes(waivers)]);
  await writer.rules(domain.policies.filter(({ id }) => listed.has(id)));
}

/** The careful agent sees only what a model would, so its passing shows that the task is fair. */
async function withReference(plan: Plan, release: Release, task: Task): Promise<Task> {
  const casting = { episodeId: task.task_id, agent: CAREFUL, faults: [] };
  const { episode, events } = await playEpisode(release, plan.domain.playbook, task, casting);
  if (!episode.passed) {
    const cause = events.find(({ outcome }) => outcome === 'error')?.message ?? task.tags;
    throw new Error(
      `The careful agent fails ${task.task_id} of ${plan.domain.name}: ${JSON.stringify(cause)}`,
    );
  }
  return { ...task, reference: referenceOf(events, episode.outcome) };
}
