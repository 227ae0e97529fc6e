export interface Token {
  /** In lower case. */
  text: string;
  at: number;
}

const TOKEN = new RegExp(
  [
    String.raw`\s+|--[^\n\r]*|/\*`,
    String.raw`e'(?:[^'\\]|\\[^]|'')*'|'(?:[^']|'')*'|"(?:[^"]|"")*"`,
    String.raw`(\$(?:[a-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$)[^]*?\1`,
    String.raw`[\w\u0080-\uffff][\w$\u0080-\uffff]*|::`,
    String.raw`(?:(?!--|/\*)[~!@^&|\x60+\-*/%<>=])+|[^]`,
  ].join('|'),
  'iy',
);

/** The words, strings, operators and marks of a query, without its comments. */
export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < text.length;) {
    TOKEN.lastIndex = at;
    const found = TOKEN.exec(text)?.[0] ?? text.slice(at);
    if (!/^(\s|--|\/\*)/.test(found)) tokens.push({ text: found.toLowerCase(), at });
    at = found === '/*' ? endOfComment(text, at) : at + found.length;
  }
  return tokens;
}

/** Comments nest. */
function endOfComment(text: string, start: number): number {
  let depth = 0;
  for (const mark of text.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  return text.length;
}
