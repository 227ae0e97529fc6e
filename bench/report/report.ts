import { cpus, totalmem, type as systemName } from 'node:os';
import { version as duckdbVersion } from '@duckdb/node-api';
import { format } from 'prettier';
import { formatBytes, formatCount } from '../../lib/core/words';
import { browserVersion } from '../browser/browser';
import type { BenchRelease } from '../releases';
import type { Judged } from './judge';
import type { Unit } from './row';

export interface Report {
  machine: string;
  releases: ({ size: string; id: string; writes: number } & BenchRelease['counts'])[];
  rows: Judged[];
}

export async function reportOf(releases: BenchRelease[], rows: Judged[]): Promise<Report> {
  const cores = cpus();
  const machine = [
    `${cores.length} cores (${cores[0]?.model.trim() ?? 'unknown'})`,
    `${formatBytes(totalmem())} of memory`,
    systemName(),
    `Node ${process.versions.node}`,
    `Chromium ${await browserVersion().catch(() => 'missing')}`,
    `DuckDB ${duckdbVersion()}`,
  ];
  return {
    machine: machine.join(', '),
    releases: releases.map(({ size, id, writes, counts }) => ({ size, id, writes, ...counts })),
    rows,
  };
}

function amount(value: number, unit: Unit): string {
  if (Number.isNaN(value)) return '–';
  if (unit === 'bytes') return formatBytes(value);
  if (unit === 'per second') return `${formatCount(Number(value.toPrecision(3)))}/s`;
  if (value < 1) return `${Number((value * 1000).toPrecision(2))} µs`;
  if (value < 1000) return `${Math.round(value)} ms`;
  const seconds = (value / 1000).toPrecision(3);
  return `${seconds.includes('e') ? formatCount(Number(seconds)) : seconds} s`;
}

function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const lines = [headings, headings.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function resultsTable(heading: string, rows: Judged[]): string {
  return table(
    [heading, 'Median', 'Baseline', 'Ratio', 'Target', 'Result', 'Peak memory'],
    rows.map(({ title, unit, median, baseline, ratio, target, result, peak_bytes: peak }) => [
      title,
      amount(median, unit),
      baseline ? `${amount(baseline.median, unit)}, ${baseline.label}` : '',
      ratio === null || Number.isNaN(ratio) ? '' : `${ratio.toFixed(2)}×`,
      target,
      result === 'met' ? result : `**${result}**`,
      unit === 'bytes' ? '' : amount(peak, 'bytes'),
    ]),
  );
}

/** As Markdown, in the form that `docs/performance.md` holds it. */
export function markdownOf({ machine, releases, rows }: Report): Promise<string> {
  const onL = resultsTable(
    'On L',
    rows.filter(({ shape }) => !shape),
  );
  const shapes = resultsTable(
    'Shape, in CPU time',
    rows.filter(({ shape }) => shape),
  );
  const sizes = table(
    ['Release', 'Ledger rows', 'Tasks', 'Episodes', 'Events', 'Writes', 'Longest episode', 'Files'],
    releases.map(({ size, ledgerRows, tasks, episodes, events, writes, longestEpisode, bytes }) => [
      size,
      ...[ledgerRows, tasks, episodes, events, writes, longestEpisode].map(formatCount),
      formatBytes(bytes),
    ]),
  );
  const failures = rows.flatMap(({ id, error }) =>
    error === null ? [] : [`- \`${id}\` failed: ${error.split('\n')[0] ?? ''}`],
  );
  const parts = [`Measured on ${machine}.`, onL, sizes, shapes, failures.join('\n')];
  return format(parts.join('\n\n'), { parser: 'markdown' });
}
