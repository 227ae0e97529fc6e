import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)) } },
  test: {
    include: ['{lib,components,test}/**/*.test.ts'],
    globalSetup: 'test/global-setup.ts',
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: '100%',
    // Only a guard against hangs: no test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
