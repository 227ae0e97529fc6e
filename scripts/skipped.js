/** A unit test has this in its name, and a browser test gives it as the reason for skipping. */
export const WITHOUT_SHARED_DATA = 'skipped where the outside sample data is absent';

function skippedUnitTests(report) {
  return report.testResults
    .flatMap((file) => file.assertionResults)
    .filter(({ status }) => status !== 'passed' && status !== 'failed')
    .map(({ fullName }) => fullName);
}

function skippedBrowserTests({ specs = [], suites = [] }) {
  const own = specs
    .flatMap((spec) => spec.tests)
    .filter(({ status }) => status === 'skipped')
    .map(({ annotations }) => annotations.map(({ description }) => description).join());
  return [...own, ...suites.flatMap(skippedBrowserTests)];
}

/** Takes the JSON reports of Vitest and Playwright. */
export function describeSkipped(unitReport, browserReport) {
  const skipped = [...skippedUnitTests(unitReport), ...skippedBrowserTests(browserReport)];
  const forData = skipped.filter((text) => text.includes(WITHOUT_SHARED_DATA)).length;
  return `Tests skipped: ${forData} for want of outside data, ${skipped.length - forData} for other reasons.`;
}
