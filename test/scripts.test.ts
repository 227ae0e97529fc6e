import { describe, expect, test } from 'vitest';
import { describeSkipped, WITHOUT_SHARED_DATA } from '../scripts/skipped.js';
import { touchedTests } from '../scripts/touched-tests.js';

describe('the tests that a change touches', () => {
  const texts = new Map([
    ['lib/a/one.test.ts', ''],
    ['lib/a/two.test.ts', ''],
    ['lib/b/far.test.ts', "import { x } from '../c/used';"],
    ['test/aliased.test.ts', "import {\n  x,\n} from '@/lib/c/used';"],
  ]);

  test.for<[string, string[]]>([
    ['lib/a/one.test.ts', ['lib/a/one.test.ts']],
    ['lib/a/source.ts', ['lib/a/one.test.ts', 'lib/a/two.test.ts']],
    ['lib/a/inner/source.ts', ['lib/a/one.test.ts', 'lib/a/two.test.ts']],
    ['lib/c/used.ts', ['lib/b/far.test.ts', 'test/aliased.test.ts']],
    ['lib/a/deleted.test.ts', []],
    ['docs/page.md', []],
  ])('%s', ([changed, expected]) => {
    expect(touchedTests([changed], texts)).toEqual(expected);
  });
});

test('skipped tests are counted by their reason, in both suites', () => {
  const assertionResults = [
    { status: 'passed', fullName: `ran (${WITHOUT_SHARED_DATA})` },
    { status: 'skipped', fullName: `did not run (${WITHOUT_SHARED_DATA})` },
    { status: 'skipped', fullName: 'needs Python' },
  ];
  const tests = [
    { status: 'expected', annotations: [] },
    { status: 'skipped', annotations: [{ type: 'skip', description: WITHOUT_SHARED_DATA }] },
  ];
  const file = { specs: [{ tests }], suites: [{ specs: [{ tests }] }] };
  expect(describeSkipped({ testResults: [{ assertionResults }] }, { suites: [file] })).toBe(
    'Tests skipped: 3 for want of outside data, 1 for other reasons.',
  );
});
