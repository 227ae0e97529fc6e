import { parentPort, workerData } from 'node:worker_threads';
import { CHECK_EPISODES } from '../../core/checks/episodes/episodes';
import { ENCODE_CUSTOMERS } from '../../core/generate/write/encode-customers';
import { GRADE_EPISODES } from '../../core/grading/grade-episodes';
import { READ_GISTS } from '../../core/release/log/gists';
import type { ThreadJob } from '../../core/threads';
import { reportHeap } from '../heap';
import type { Orders } from './crew';
import { Line } from './line';

const JOBS: ThreadJob<never, unknown, never>[] = [
  READ_GISTS,
  CHECK_EPISODES,
  GRADE_EPISODES,
  ENCODE_CUSTOMERS,
];

const orders = workerData as Orders;
const job = JOBS.find(({ name }) => name === orders.job);
if (!job || !parentPort) throw new Error(`There is no job "${orders.job}".`);
reportHeap(orders.gauge);

const line = new Line(parentPort, { run: async (input: never) => (await started)(input) });
const host = Object.fromEntries(
  orders.methods.map((name) => [name, (...args: unknown[]) => line.call(name, args)]),
);
const started = job.start(host as never);
// Each call is told of a failure to start.
started.catch(() => undefined);
