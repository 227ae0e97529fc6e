import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { OUTCOMES } from '../../lib/core/format/episode';
import { simulate } from './launch.js';

const CALLS = 15_000;
const DECIDE = 'lib/core/engine/call/decide.ts';
const COMMIT = 'lib/core/engine/state/run-state.ts';

test.each([1, 2])('no interleaving or failure corrupts the state (seed %i)', async (seed) => {
  const report = await simulate({ calls: CALLS, seed });
  expect(report.violation).toBeNull();
  expect(Object.keys(report.outcomes).sort()).toEqual([...OUTCOMES].sort());
  expect(report.dropped).toBeGreaterThan(100);
  expect(report.episodes).toBeGreaterThan(100);
  expect(Object.keys(report.faults).length).toBeGreaterThan(30);
  expect(Object.entries(report.faults).filter(([, count]) => count === 0)).toEqual([]);
});

test.each([
  {
    broken: 'the version check',
    file: DECIDE,
    from: 'expected !== target.row.version',
    to: 'false',
    rule: /^no stale write/,
  },
  {
    broken: 'the key check',
    file: DECIDE,
    from: 'if (stored) return',
    to: "if (stored && stored.result.outcome !== 'applied') return",
    rule: /^(no key applied twice|a known key decides the call)/,
  },
  {
    broken: "the scope of an actor's keys",
    file: DECIDE,
    from: 'retryKey(actor, args)',
    to: "retryKey('', args)",
    rule: /^no key without its event/,
  },
  {
    broken: 'the rollback of rows',
    file: COMMIT,
    from: 'this.overlay.undo(write, replaced[index])',
    to: 'undefined',
    rule: /^replay equals state/,
  },
  {
    broken: 'the rollback of the key',
    file: COMMIT,
    from: 'this.keys.delete(store.key)',
    to: 'undefined',
    rule: /^no key without its event/,
  },
  {
    broken: 'the rollback of the event',
    file: COMMIT,
    from: 'this.events.length = eventCount',
    to: 'undefined',
    rule: /^a call has one event, and a failed commit none/,
  },
  {
    broken: 'the reset of the id counter',
    file: COMMIT,
    from: 'idsMade = 0;',
    to: 'idsMade = (globalThis.episodes = (globalThis.episodes ?? 0) + 1);',
    rule: /^reset equals a fresh start/,
  },
])('breaking $broken makes it fail', async ({ rule, ...sabotage }) => {
  const { violation } = await simulate({ calls: CALLS, seed: 1, sabotage });
  expect(violation).toMatch(rule);
});

test('the checker shares no code with the engine', () => {
  const imports = (name: string): unknown[] => {
    const source = readFileSync(new URL(name, import.meta.url), 'utf8');
    return [...source.matchAll(/from '(.*)'/g)].map(([, path]) => path);
  };
  expect(imports('checker.ts')).toEqual(['node:util', './world']);
  expect(imports('world.ts')).toEqual([]);
});
