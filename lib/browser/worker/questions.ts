import type { Inspection } from '@/lib/core/inspect/context';
import { explainName, suggestNames } from '@/lib/core/assist/assist';
import { mistypedValues } from '@/lib/core/assist/mistyped';
import { namesFor } from '@/lib/core/assist/names';
import { acceptance } from '@/lib/core/acceptance/acceptance';
import { loaders } from '@/lib/core/acceptance/loaders/loaders';
import { ownSpec, specOfRelease } from '@/lib/core/acceptance/spec-of-release';
import { addRecording } from '@/lib/core/engine/add-episodes';
import { play, playAsEpisode, taskWithPlay } from '@/lib/core/inspect/play';
import { compareEpisode } from '@/lib/core/debug/align';
import { diagnose, unloggedChanges } from '@/lib/core/debug/diagnosis';
import { addHandoff, changeHandoff, handoffSubjects } from '@/lib/core/debug/handoff-editing';
import { draftHandoff, unsupportedEntries } from '@/lib/core/debug/handoffs';
import { searchEvents } from '@/lib/core/debug/search-events';
import { rowHistory } from '@/lib/core/debug/state-at';
import { failuresAround, gradeCounts, verdicts, verdictsFor } from '@/lib/core/debug/triage';
import type { CheckReport } from '@/lib/core/checks/finding';
import { releaseFacts, reportHtml } from '@/lib/core/checks/report-html';
import { runChecks } from '@/lib/core/checks/run-checks';
import { unwaiveChange, waiveEdit } from '@/lib/core/checks/waivers';
import {
  consoleCsv,
  consoleSchema,
  readConsolePage,
  runConsoleQuery,
} from '@/lib/core/console/console';
import { exportPlan } from '@/lib/core/delivery/plan';
import { editQuestions } from '@/lib/core/edit/questions';
import type { Waiver } from '@/lib/core/format/waiver';
import { blobFile } from '@/lib/core/files/source';
import { episodeImpact } from '@/lib/core/impact/episode-impact';
import { replaceTasks } from '@/lib/core/impact/replace-tasks';
import { editedTaskFindings, taskImpact } from '@/lib/core/impact/task-impact';
import { fileLines } from '@/lib/core/inspect/file-lines';
import { carryOver } from '@/lib/core/inspect/carry-over';
import { viewAsCsv } from '@/lib/core/inspect/csv';
import { distribution } from '@/lib/core/inspect/distribution';
import { resolveIds, searchIds } from '@/lib/core/inspect/ids';
import { manifestPreview, sectionPreview, tablePreviews } from '@/lib/core/inspect/mapping-preview';
import { mentionsOf } from '@/lib/core/inspect/mentions';
import { incomingLinks, outgoingLinks, recordFields } from '@/lib/core/inspect/record';
import { allProblems, fileReports, tableSizes } from '@/lib/core/inspect/summary';
import { readPage } from '@/lib/core/inspect/read-page';
import {
  countMatches,
  tableCurrencies,
  tableGlimpse,
  tableShape,
} from '@/lib/core/inspect/table-view';
import {
  episodesOfTask,
  listTasks,
  outcomeWords,
  taskChanges,
  taskItem,
  tasksUsingPolicy,
} from '@/lib/core/inspect/task-detail';
import {
  comparableEpisodes,
  episodeCounts,
  episodeNeighbours,
  listEpisodes,
} from '@/lib/core/inspect/episode-lists';
import { timeline, timelineOpening } from '@/lib/core/inspect/timeline';
import { reportSignature } from '@/lib/core/release/verify';
import type { AllowedSigner } from '@/lib/core/signing/allowed-signers';
import { locateRelease } from '@/lib/core/files/locate';
import type { GivenFiles } from '../given-files';
import { sourceOf } from './blob-source';
import { changedRows, comparison, openOther } from './compare';
import { exportManifest, exportZip } from './export';

/** Everything that the page can ask about the open release. */
export const questions = {
  ...editQuestions,
  acceptance,
  addHandoff,
  allProblems,
  carryOver,
  changedRows,
  changeHandoff,
  comparableEpisodes,
  compareEpisode,
  comparison,
  consoleCsv,
  consoleSchema,
  countMatches,
  diagnose,
  distribution,
  draftHandoff,
  editedTaskFindings,
  episodeImpact,
  episodeCounts,
  episodeNeighbours,
  episodesOfTask,
  explainName,
  exportManifest,
  exportPlan,
  exportZip,
  failuresAround,
  gradeCounts,
  verdictsFor,
  fileLines,
  fileReports,
  handoffSubjects,
  incomingLinks,
  listEpisodes,
  listTasks,
  loaders,
  manifestPreview,
  mentionsOf,
  mistypedValues,
  namesFor,
  openOther,
  outcomeWords,
  outgoingLinks,
  ownSpec,
  play,
  playAsEpisode,
  readConsolePage,
  readPage,
  recordFields,
  resolveIds,
  rowHistory,
  runConsoleQuery,
  searchEvents,
  searchIds,
  sectionPreview,
  specOfRelease,
  suggestNames,
  tableGlimpse,
  tablePreviews,
  tableCurrencies,
  tableShape,
  tableSizes,
  taskChanges,
  taskImpact,
  taskItem,
  tasksUsingPolicy,
  taskWithPlay,
  timeline,
  timelineOpening,
  unloggedChanges,
  unsupportedEntries,
  verdicts,
  viewAsCsv,
  addRecording: async ({ release }: Inspection, { given }: { given: GivenFiles }) =>
    addRecording(release, await locateRelease(sourceOf(given))),
  checks: ({ release, ...options }: Inspection) => runChecks(release, options),
  replaceTasks: ({ release }: Inspection, { file }: { file: File }) =>
    replaceTasks(release, blobFile(file.name, file)),
  taskCount: ({ release }: Inspection) => release.tasks.length,
  reportHtml: ({ release }: Inspection, { report }: { report: CheckReport }) =>
    reportHtml(releaseFacts(release), report),
  unwaiveChange: ({ release }: Inspection, finding: Pick<Waiver, 'code' | 'subject'>) =>
    unwaiveChange(release, finding),
  waiveEdit: ({ release }: Inspection, waiver: Waiver) => waiveEdit(release, waiver, waiver.reason),
  signature: ({ release }: Inspection, { signers }: { signers: AllowedSigner[] }) =>
    reportSignature(release, signers, new Date()),
};

type Questions = typeof questions;
export type Question = keyof Questions;
export type ArgumentsOf<Name extends Question> =
  Parameters<Questions[Name]> extends [Inspection, infer Given] ? Given : Record<string, never>;
export type AnswerTo<Name extends Question> = Awaited<ReturnType<Questions[Name]>>;
