import { SHAPE_ROWS } from '../shapes/rows';
import { STREAMING_COMMANDS } from '../terminal/commands';
import { timed, within, type ReportRow, type Target } from './row';

const GB = 1e9;

function sooner(factor: number): Target {
  return { text: `${factor}× sooner`, isMet: (value, baseline) => value * factor <= baseline };
}

function atMost(limit: number, text: string): Target {
  return { text, isMet: (value) => value <= limit };
}

function againstNative(id: string, title: string): ReportRow {
  return timed(id, title, `${id}.L`, within(2, 100), `native-${id}`, 'native DuckDB');
}

function againstSmall(id: string, title: string, factor: number): ReportRow {
  return timed(id, title, `${id}.L`, within(factor), `${id}.S`, 'S');
}

function served(protocol: string, label: string): ReportRow[] {
  return [
    timed(
      `serve-start-${protocol}`,
      `Serve: start an episode, ${label}`,
      `serve-start.${protocol}`,
      within(5),
      `serve-call.${protocol}`,
      'a call',
    ),
    {
      id: `serve-calls-${protocol}`,
      title: `Serve: calls, ${label}`,
      unit: 'per second',
      value: `serve-calls.${protocol}`,
      baseline: { name: `serve-echoes.${protocol}`, label: 'an echo server' },
      target: { text: 'at least a quarter', isMet: (value, baseline) => value * 4 >= baseline },
    },
  ];
}

const TENFOLD: Target = {
  text: 'within 12×, and 2 GB',
  isMet: (value, baseline, peakBytes) => value <= baseline * 12 && peakBytes <= 2 * GB,
};

export const ROWS: ReportRow[] = [
  timed(
    'first-rows',
    "From choosing the files to the ledger's first rows",
    'first-rows',
    sooner(5),
    'perspective-load',
    'Perspective',
  ),
  timed(
    'first-sort',
    'From choosing the files to the ledger sorted',
    'first-sort',
    sooner(3),
    'perspective-sort',
    'Perspective',
  ),
  againstNative('sort', 'Sort the ledger'),
  againstNative('filter', 'Filter the ledger'),
  againstNative('link', 'Follow a link in the ledger'),
  timed(
    'busy-sort',
    'Sort the ledger while events load and checks run',
    'sort.busy',
    within(2, 100),
    'native-sort',
    'native DuckDB',
  ),
  timed(
    'last-row',
    'Scroll to the last row of the sorted ledger',
    'last-row.L',
    within(1.5),
    'sort.L',
    'a sort',
  ),
  againstSmall('episode', 'Open an episode', 2),
  againstSmall('longest-episode', 'Open the longest episode', 2),
  againstSmall('step', 'Next step in the longest episode', 1.5),
  againstSmall('jump', 'Jump anywhere in the longest episode', 2),
  againstSmall('impact', 'Impact of editing one task', 2),
  timed(
    'check',
    'Every check, in the terminal',
    'check.L',
    within(8),
    'native-load',
    'native DuckDB loading',
  ),
  timed(
    'browser-check',
    'Every check, in the browser',
    'browser-check.L',
    within(2),
    'check.L',
    'the terminal',
  ),
  timed('audit', 'Audit of 1,000 tasks', 'audit.1000', within(10), 'check.1000', 'checking them'),
  timed(
    'audit-growth',
    'Audit of 4,000 tasks',
    'audit.4000',
    within(4.8),
    'audit.1000',
    '1,000 tasks',
  ),
  timed(
    'longest-task',
    'Longest main-thread task meanwhile',
    'longest-task.L',
    atMost(150, '150 ms'),
  ),
  {
    id: 'engine',
    title: 'Engine, write calls with validation and events',
    unit: 'per second',
    value: 'writes.L',
    baseline: { name: 'parses.L', label: '`JSON.parse`' },
    target: { text: 'at least a tenth', isMet: (value, baseline) => value * 10 >= baseline },
  },
  againstSmall('reset', 'Reset', 1.5),
  ...served('gym', 'as NeMo Gym'),
  ...served('mcp', 'over MCP'),
  {
    id: 'serve-memory',
    title: 'Serve: peak memory with 1,000 episodes open',
    unit: 'bytes',
    value: 'serve-memory',
    target: atMost(1.5 * GB, '1.5 GB'),
  },
  timed(
    'export',
    'Signed export to a folder, `--no-check`',
    'export.L',
    within(2),
    'copy',
    '`cp` and `sha256sum`',
  ),
  {
    id: 'browser-memory',
    title: 'Peak memory, in the browser',
    unit: 'bytes',
    value: { peak: ['browser-check.L'] },
    target: atMost(2 * GB, '2 GB'),
  },
  {
    id: 'terminal-memory',
    title: 'Peak memory, in the terminal',
    unit: 'bytes',
    value: { peak: ['check.L', 'export.L'] },
    target: atMost(1.5 * GB, '1.5 GB'),
  },
  {
    id: 'reopen',
    title: 'Memory after opening and closing ten times',
    unit: 'bytes',
    value: 'closed-late',
    baseline: { name: 'closed-early', label: 'the first times' },
    target: within(1.1),
  },
  {
    id: 'monaco',
    title: "Monaco in the first page's download",
    unit: 'bytes',
    value: 'monaco',
    target: atMost(0, 'none'),
  },
  ...[
    ...STREAMING_COMMANDS.map((command) =>
      timed(
        `tenfold-${command}`,
        `Ten times L: \`waybill ${command}\``,
        `${command}.10L`,
        TENFOLD,
        `${command}.L`,
        'L',
      ),
    ),
    timed(
      'tenfold-refusal',
      'Ten times L: the browser refuses it, and names a command',
      'refusal',
      atMost(1_000, '1 s'),
    ),
  ].map((row) => ({ ...row, needsTenfold: true })),
  ...SHAPE_ROWS,
];
