import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import tseslint from 'typescript-eslint';

const NOT_IN_CORE = 'The core runs unchanged in the browser and the terminal: pass this in.';
const HOST_GLOBALS = ['window', 'document', 'navigator', 'fetch', 'process', 'Buffer'];
const CLOCK_GLOBALS = ['performance', 'setTimeout', 'setInterval'];

export default defineConfig(
  globalIgnores(['.bench', '.next', 'out', 'dist', 'public', 'test-results', 'next-env.d.ts']),
  js.configs.recommended,
  {
    files: ['**/*.{js,mjs,cjs}'],
    languageOptions: { globals: { console: 'readonly', process: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['{app,components,lib/state}/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    files: ['lib/core/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: {
      'no-restricted-globals': [
        'error',
        ...[...HOST_GLOBALS, ...CLOCK_GLOBALS].map((name) => ({ name, message: NOT_IN_CORE })),
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: NOT_IN_CORE },
        { object: 'Math', property: 'random', message: NOT_IN_CORE },
        { object: 'crypto', property: 'getRandomValues', message: NOT_IN_CORE },
        { object: 'crypto', property: 'randomUUID', message: NOT_IN_CORE },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'NewExpression[callee.name="Date"][arguments.length=0]', message: NOT_IN_CORE },
      ],
    },
  },
);
