import { describeDifference } from '../../grading/describe';
import { disagrees, type Grade } from '../../grading/grade';
import { gradeEpisodes } from '../../grading/grade-episodes';
import { counted } from '../../words';
import type { BatchCheck } from '../context';
import { MAX_EXAMPLES, notApplicable, observe, skip, type Note } from '../notes';
import { episodeSite, type EpisodeSubject } from './subject';

const CODE = 'episode.verdict';

export const VERDICTS: BatchCheck<EpisodeSubject> = {
  codes: [CODE],
  async run({ release }, subjects) {
    const judged = subjects.filter(({ episode }) => typeof episode.passed === 'boolean');
    const grades = await gradeEpisodes(release, judged);
    const bySubject = new Map(judged.map((subject, index) => [subject, grades[index]]));
    return subjects.map((subject) => verdictNotes(subject, bySubject.get(subject)));
  },
};

function verdictNotes(subject: EpisodeSubject, grade: Grade | undefined): Note[] {
  const { id } = subject;
  if (!grade) return [notApplicable([CODE], 'The episode has no recorded verdict.', id)];
  if (grade.passed === null) return [skip([CODE], grade.reason ?? '', id)];
  if (!disagrees(grade)) return [];

  const site = episodeSite(subject);
  const recorded = grade.db_match === undefined ? 'It' : 'Its database check';
  if (grade.passed) {
    return [
      observe(CODE, site, `${recorded} was recorded as failed, but grading finds no difference.`),
    ];
  }
  const { differences } = grade;
  const examples = differences.slice(0, MAX_EXAMPLES).map((difference) => ({
    text: describeDifference(difference),
    place: {
      kind: 'episode',
      id,
      ...(difference.seq !== null && { seq: difference.seq }),
    } as const,
  }));
  const message = `${recorded} was recorded as passed, but grading finds ${counted(differences.length, 'difference')}, such as ${examples[0]?.text ?? ''}.`;
  return [observe(CODE, site, message, { count: differences.length, examples })];
}
