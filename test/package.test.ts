import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../lib/node/package-root';

const read = (path: string): string => readFileSync(join(packageRoot(), path), 'utf8');

// `npm run test:install` would find this too, but takes minutes.
test('the library imports only packages that are installed with it', () => {
  const { dependencies } = JSON.parse(read('package.json')) as { dependencies: object };
  const imports = read('dist/library.js').matchAll(
    /^(?:import .*|\}) from "((?:@[^/]+\/)?[^/"]+)/gm,
  );
  const packages = [...imports]
    .map(([, name = '']) => name)
    .filter((name) => !name.startsWith('node:'));
  expect(packages).toContain('zod');
  expect(packages.filter((name) => !(name in dependencies))).toEqual([]);
});
