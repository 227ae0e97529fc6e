// Three of Monaco's eighty languages, but all of its features: the JSON language loads them anyway,
// and those that arrive after the first editor has started fail.
import 'monaco-editor/features/register.all.js';
import 'monaco-editor/languages/definitions/markdown/register.js';
import 'monaco-editor/languages/definitions/sql/register.js';
import * as monaco from 'monaco-editor/editor/editor.api.js';
import { jsonDefaults } from 'monaco-editor/languages/features/json/register.js';

export { monaco };

export interface Completion {
  kind: 'table' | 'column' | 'keyword';
  label: string;
  text: string;
  detail: string;
  /** A column's table. */
  table?: string;
}

(self as { MonacoEnvironment?: monaco.Environment }).MonacoEnvironment = {
  getWorker: (_id, label) =>
    label === 'json'
      ? new Worker(new URL('./json.worker.ts', import.meta.url), { type: 'module' })
      : new Worker(new URL('./editor.worker.ts', import.meta.url), { type: 'module' }),
};

// Monaco takes only literal colours, so these repeat the page's own from the design tokens.
monaco.editor.defineTheme('light', {
  base: 'vs',
  inherit: true,
  rules: [
    { token: 'string.key.json', foreground: '494e5a' },
    { token: 'string.value.json', foreground: '14703d' },
    { token: 'string.sql', foreground: '14703d' },
    { token: 'predefined.sql', foreground: '7236c4' },
    { token: 'operator.sql', foreground: '2f4fd0' },
    { token: 'number', foreground: '7236c4' },
    { token: 'keyword', foreground: '2f4fd0' },
    { token: 'keyword.json', foreground: '7236c4' },
  ],
  colors: {
    'editor.lineHighlightBackground': '#f7f7f8',
    'editorLineNumber.foreground': '#636977',
    'editorIndentGuide.background1': '#e5e6ea',
  },
});
monaco.editor.defineTheme('dark', {
  base: 'vs-dark',
  inherit: true,
  rules: [
    { token: 'string.key.json', foreground: 'b3b7c2' },
    { token: 'string.value.json', foreground: '6bd39a' },
    { token: 'string.sql', foreground: '6bd39a' },
    { token: 'predefined.sql', foreground: 'c7a5fb' },
    { token: 'operator.sql', foreground: '94abff' },
    { token: 'number', foreground: 'c7a5fb' },
    { token: 'keyword', foreground: '94abff' },
    { token: 'keyword.json', foreground: 'c7a5fb' },
  ],
  colors: {
    'editor.background': '#131417',
    'editor.lineHighlightBackground': '#181a1e',
    'editorLineNumber.foreground': '#9298a6',
    'editorIndentGuide.background1': '#282b32',
  },
});

/** The schema gives completion and hovers. Errors come from the same code that reads a release. */
export function setJsonSchema(uri: string, schema: object | undefined): void {
  jsonDefaults.setDiagnosticsOptions({
    validate: false,
    enableSchemaRequest: false,
    schemas: schema ? [{ uri: 'waybill://schema', fileMatch: [uri], schema }] : [],
  });
}

export function completeSql(offered: () => readonly Completion[]): monaco.IDisposable {
  const { Class, Field, Keyword } = monaco.languages.CompletionItemKind;
  const icons = { table: Class, column: Field, keyword: Keyword };
  return monaco.languages.registerCompletionItemProvider('sql', {
    triggerCharacters: ['.'],
    provideCompletionItems(model, position) {
      const { startColumn, endColumn } = model.getWordUntilPosition(position);
      const range = new monaco.Range(
        position.lineNumber,
        startColumn,
        position.lineNumber,
        endColumn,
      );
      const words = new Set(model.getValue().split(/\W+/));
      const suggestions = offered().map(({ kind, label, text, detail, table }) => ({
        label: { label, description: detail },
        kind: icons[kind],
        insertText: text,
        // Columns of tables that the query does not name yet come last.
        sortText: `${table === undefined || words.has(table) ? 0 : 1}${label}`,
        range,
      }));
      return { suggestions };
    },
  });
}
