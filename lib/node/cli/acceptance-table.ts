import { statusText, type Requirement, type Status } from '../../core/acceptance/requirement';

const HEADINGS = ['Result', 'Field', 'Asked', 'Delivered'];
const RESULTS: Record<Status, string> = { met: 'met', unmet: 'UNMET', unchecked: 'unchecked' };

export function describeAcceptance(
  specPath: string,
  requirements: readonly Requirement[],
): string[] {
  const rows = [
    HEADINGS,
    ...requirements.map(({ status, steering, field, asked, delivered }) => [
      steering ? 'n/a' : RESULTS[status],
      field,
      asked,
      delivered,
    ]),
  ];
  const widths = HEADINGS.map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  const lines = rows.map((row) =>
    `  ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')}`.trimEnd(),
  );
  return [
    `Against ${specPath}: ${statusText(requirements)}`,
    ...(requirements.length > 0 ? lines : []),
    '',
  ];
}

export function acceptanceJson(requirements: readonly Requirement[]): object[] {
  return requirements.map(({ field, status, asked, delivered, steering }) => ({
    field,
    status,
    asked,
    delivered,
    ...(steering && { required: false }),
  }));
}
