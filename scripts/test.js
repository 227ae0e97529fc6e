import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, install } from './prepare.js';
import { describeSkipped } from './skipped.js';
import { begin, beginScripts, logs, runStep } from './steps.js';

const unitReport = join(logs, 'unit.json');
const browserReport = join(logs, 'browser.json');
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

const systemTools = begin('system tools', 'node scripts/install-system-tools.js');
install();
const layout = beginScripts('format:check', 'imports');
// Before the type checker and the linter, because it writes the declarations that they need for Next.
build();
await layout();
await systemTools();
const types = beginScripts('typecheck', 'lint');
runStep(
  'test:unit',
  `npm run -s test:unit -- --reporter=default --reporter=json --outputFile.json="${unitReport}"`,
);
await types();
runStep('test:e2e', 'npm run -s test:e2e -- --reporter=list,json', {
  PLAYWRIGHT_JSON_OUTPUT_FILE: browserReport,
});
console.log(`\n${describeSkipped(readJson(unitReport), readJson(browserReport))}`);
