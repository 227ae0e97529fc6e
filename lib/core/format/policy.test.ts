import { expect, test } from 'vitest';
import { parsePolicy } from './policy';

test('reads front matter with CRLF, keeping long integers and dates as written', () => {
  const text =
    '---\r\nid: 7\r\noverrides: old\r\nrules:\r\n  cap: 9007199254740993\r\n  from: 2026-03-01\r\n---\r\n# Cap\r\n';
  expect(parsePolicy('policies/a.md', text)).toMatchObject({
    id: '7',
    title: 'Cap',
    overrides: ['old'],
    rules: { cap: 9007199254740993n, from: '2026-03-01' },
    body: '# Cap\r\n',
    issues: [],
  });
});

test('without front matter, the id is the file’s name', () => {
  expect(parsePolicy('policies/Returns.MD', 'Be kind.\n\n---\n')).toMatchObject({
    id: 'Returns',
    rules: {},
    issues: [],
  });
});

test.each([
  ['---\ntitle: A\nrules: 5\n---\n', 3, 'rules must be an object'],
  ['---\nrules:\n  a: 1\n  a: 2\n---\n', 4, 'unique'],
  ['---\nid: A\n# Never closed\n', 1, 'no closing ---'],
])('names the line of a fault in %j', (text, line, message) => {
  const { issues, rules } = parsePolicy('a.md', text);
  expect(issues).toEqual([{ line, message: expect.stringContaining(message) as string }]);
  expect(rules).toEqual({});
});
