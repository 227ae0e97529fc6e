import { posix } from 'node:path';

const withoutExtension = (path) => path.replace(/\.(tsx?|js)$/, '');

function importsOf(test, text) {
  return [...text.matchAll(/from '((?:\.|@\/)[^']*)'/g)].map(([, name]) =>
    withoutExtension(name.startsWith('@/') ? name.slice(2) : posix.join(test, '..', name)),
  );
}

/** The tests in a folder, or else in the nearest one above it that has some. */
function testsNear(folder, tests) {
  const found = tests.filter((test) => posix.dirname(test) === folder);
  return found.length > 0 || folder === '.' ? found : testsNear(posix.dirname(folder), tests);
}

/**
 * The tests that changed, that stand beside a changed file, or that import one directly. Following
 * imports any further would choose nearly all of them, since most open a whole release.
 *
 * @param {string[]} changed
 * @param {Map<string, string>} texts Each test file's text, by its path.
 * @returns {string[]}
 */
export function touchedTests(changed, texts) {
  const tests = [...texts.keys()];
  const sources = changed.filter((path) => /(?<!\.test)\.(tsx?|js)$/.test(path));
  const near = sources.flatMap((path) => testsNear(posix.dirname(path), tests));
  const modules = sources.map(withoutExtension);
  return tests.filter(
    (test) =>
      changed.includes(test) ||
      near.includes(test) ||
      importsOf(test, texts.get(test)).some((name) => modules.includes(name)),
  );
}
