import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { SHORT_LIVED_WASM } from './test/short-lived-wasm.js';

const testFiles = ['lib', 'components', 'test']
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => `${folder}/${path}`),
  )
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => path.replaceAll('\\', '/'));
const mocksModules = (path: string): boolean => readFileSync(path, 'utf8').includes('vi.mock(');

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: '100%',
    globalSetup: 'test/global-setup.ts',
    // Importing the core takes longer than most files' tests, so files share a process where they can.
    projects: [
      { name: 'shared', isolate: false, include: testFiles.filter((path) => !mocksModules(path)) },
      { name: 'isolated', isolate: true, include: testFiles.filter(mocksModules) },
    ].map((project) => ({
      plugins: [
        {
          name: 'yaml-as-text',
          transform: (text: string, path: string) =>
            path.endsWith('.yaml') ? `export default ${JSON.stringify(text)};` : undefined,
        },
      ],
      resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)) } },
      test: {
        ...project,
        execArgv: SHORT_LIVED_WASM,
        unstubGlobals: true,
        unstubEnvs: true,
        // Only a guard against hangs: no test asserts on time.
        testTimeout: 120_000,
        hookTimeout: 120_000,
      },
    })),
  },
});
