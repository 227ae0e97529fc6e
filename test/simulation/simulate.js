import { simulate } from './launch.js';

const [calls = 1_000_000, seed = 1] = process.argv.slice(2).map(Number);
if (!Number.isSafeInteger(calls) || !Number.isSafeInteger(seed)) {
  console.error('Usage: npm run simulate -- [calls] [seed]');
  process.exit(2);
}

const report = await simulate({ calls, seed });
const faults = Object.values(report.faults);
const outcomes = Object.entries(report.outcomes).map(([name, count]) => `${count} ${name}`);
console.log(`Seed ${seed}: ${report.calls} calls in ${report.episodes} episodes.`);
console.log(`${outcomes.join(', ')}; ${report.dropped} responses lost.`);
console.log(
  `${faults.reduce((total, count) => total + count)} failures injected, ` +
    `at ${faults.filter(Boolean).length} of the ${faults.length} points of a commit.`,
);
console.log(report.violation ? `BROKEN: ${report.violation}` : 'No rule was broken.');
process.exitCode = report.violation ? 1 : 0;
