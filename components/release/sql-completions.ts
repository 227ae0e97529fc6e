import type { Completion } from '@/components/editor/Editor';
import type { ConsoleTable } from '@/lib/core/query/console';
import { quoteName } from '@/lib/core/sql/quote';

const KEYWORDS =
  'SELECT,FROM,WHERE,JOIN,LEFT JOIN,ANTI JOIN,USING,GROUP BY,HAVING,ORDER BY,LIMIT,DISTINCT,WITH,IS NULL,IS NOT NULL'.split(
    ',',
  );
/** Words that DuckDB reserves and that people also use for tables and columns. */
const RESERVED =
  /^(all|at|by|case|check|column|default|desc|end|from|group|left|limit|offset|on|only|order|primary|references|right|select|table|to|unique|when|where|window)$/i;

export function sqlName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !RESERVED.test(name) ? name : quoteName(name);
}

export function completionsOf(schema: readonly ConsoleTable[]): Completion[] {
  return [
    ...schema.map(({ name }): Completion => ({
      kind: 'table',
      label: name,
      text: sqlName(name),
      detail: 'table',
    })),
    ...schema.flatMap(({ name: table, columns }) =>
      columns.map(({ name, type }): Completion => ({
        kind: 'column',
        label: name,
        text: sqlName(name),
        detail: `${table} · ${type.toLowerCase()}`,
        table,
      })),
    ),
    ...KEYWORDS.map((word): Completion => ({
      kind: 'keyword',
      label: word,
      text: word,
      detail: '',
    })),
  ];
}
