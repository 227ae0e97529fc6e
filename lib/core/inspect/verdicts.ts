import { disagrees, type Grade } from '../grading/grade';
import { gradeEpisodes, gradeRelease } from '../grading/grade-episodes';
import type { Inspection } from './context';

/** Enough of a grade for a list. */
export interface Verdict {
  passed: boolean | null;
  method: Grade['method'];
  /** It contradicts what the environment recorded. */
  disagrees: boolean;
}

export async function verdicts({ release }: Inspection): Promise<Map<string, Verdict>> {
  const grades = await gradeRelease(release);
  return new Map(
    grades.map((grade) => [
      grade.episode_id,
      { passed: grade.passed, method: grade.method, disagrees: disagrees(grade) },
    ]),
  );
}

export async function gradeOf(
  { release, sql }: Inspection,
  { id }: { id: string },
): Promise<Grade | null> {
  const recorded = await (await release.episodes()).read(sql, [id]);
  return (await gradeEpisodes(release, recorded))[0] ?? null;
}
