import ts from 'typescript';

/** The functions that make up a commit, by file. */
export const COMMIT_FUNCTIONS = {
  'lib/core/engine/state/run-state.ts': ['commit', 'prepareRollback'],
  'lib/core/engine/state/overlay.ts': ['write', 'lastWrite', 'addToIndex', 'removeFromIndex'],
};

/**
 * Puts a call of `faultPoint` before every statement of the named functions, so that a statement
 * added to the commit later is covered without anyone remembering to.
 *
 * @param {string} path
 * @param {string} source
 * @param {string[]} names
 * @returns {{ text: string, points: string[] }}
 */
export function instrument(path, source, names) {
  const file = ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true);
  const points = [];
  const insertions = [];
  const missing = new Set(names);

  function mark(node) {
    // The rollback runs only once a fault has struck.
    if (ts.isCatchClause(node) || ts.isArrowFunction(node)) return;
    if (ts.isStatement(node) && !ts.isBlock(node)) {
      const { line, character } = file.getLineAndCharacterOfPosition(node.getStart());
      const point = `${path}:${line + 1}:${character + 1}`;
      const needsBlock = !ts.isBlock(node.parent);
      points.push(point);
      insertions.push([node.getStart(), `${needsBlock ? '{' : ''}faultPoint('${point}');`]);
      if (needsBlock) insertions.push([node.getEnd(), '}']);
    }
    ts.forEachChild(node, mark);
  }

  function find(node) {
    const isFunction = ts.isMethodDeclaration(node) || ts.isFunctionDeclaration(node);
    if (isFunction && missing.delete(node.name.getText())) mark(node.body);
    else ts.forEachChild(node, find);
  }

  find(file);
  if (missing.size > 0) throw new Error(`${path} has no function ${[...missing].join(', ')}.`);
  let text = source;
  for (const [at, added] of insertions.sort(([left], [right]) => right - left)) {
    text = text.slice(0, at) + added + text.slice(at);
  }
  return { text, points };
}
