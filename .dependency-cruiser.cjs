const TEST_FILE = '\\.test\\.ts$';

/** A rule that lets `from` import, among the project's own code, only the folders in `allowed`. */
function layer(from, allowed) {
  return {
    name: `${from.replaceAll('/', '-')}-imports`,
    severity: 'error',
    from: { path: `^${from}/`, pathNot: TEST_FILE },
    to: { path: '^(app|components|lib|test|e2e)/', pathNot: `^(${[from, ...allowed].join('|')})/` },
  };
}

module.exports = {
  forbidden: [
    layer('app', ['components']),
    layer('components', ['lib/state', 'lib/core']),
    layer('components/ui', []),
    layer('lib/state', ['lib/browser', 'lib/core']),
    layer('lib/browser', ['lib/core']),
    layer('lib/node', ['lib/core']),
    layer('lib/core', []),
    {
      name: 'features-stand-alone',
      severity: 'error',
      from: { path: '^components/features/([^/]+)/' },
      to: { path: '^components/(features|shell)/', pathNot: '^components/features/$1/' },
    },
    {
      name: 'views-are-fed-by-props',
      severity: 'error',
      from: { path: '^components/(grid|timeline|diff|editor|charts)/' },
      to: { path: '^(lib/state|components/(features|shell|release))/' },
    },
    {
      name: 'node-api-only-in-lib-node',
      severity: 'error',
      from: { pathNot: ['^lib/node/', TEST_FILE] },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'core-has-no-host',
      severity: 'error',
      from: { path: '^lib/core/', pathNot: TEST_FILE },
      to: { path: 'node_modules/(react|react-dom|next|zustand|@duckdb)/' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: ['node_modules', '^test/'] },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
    },
  },
};
