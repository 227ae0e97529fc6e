import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import ts from 'typescript';

const outdir = process.argv[2] ?? 'dist';
const common = {
  outdir,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  packages: 'external',
  logLevel: 'warning',
};

/** The library's signatures use only its own types file, so each file is declared by itself. */
function writeDeclarations(name) {
  const fileName = `lib/node/${name}.ts`;
  const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(fileName, 'utf8'), {
    fileName,
    reportDiagnostics: true,
  });
  const [problem] = diagnostics ?? [];
  if (problem) {
    throw new Error(`${fileName}: ${ts.flattenDiagnosticMessageText(problem.messageText, '\n')}`);
  }
  // Node's own module resolution needs the extension.
  const text = outputText.replaceAll("'./library-types'", "'./library-types.js'");
  writeFileSync(join(outdir, `${name}.d.ts`), text);
}

mkdirSync(outdir, { recursive: true });
await Promise.all([
  build({
    ...common,
    entryPoints: { waybill: 'lib/node/cli/main.ts' },
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({ ...common, entryPoints: { library: 'lib/node/library.ts' } }),
]);
writeDeclarations('library');
writeDeclarations('library-types');
