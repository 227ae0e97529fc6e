const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g;
const INDENT = '  ';
const INLINE_WIDTH = 72;

// These move whitespace only, so an edit leaves `1.50`, escapes and member order as they were.

export function jsonTokens(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

function joinTokens(tokens: readonly string[], spaced: boolean): string {
  const isSeparator = (token: string): boolean => token === ',' || token === ':';
  return tokens.map((token) => (spaced && isSeparator(token) ? `${token} ` : token)).join('');
}

/** Valid JSON on one line, spaced in the same way as `model`. */
export function oneLineJson(text: string, model = ''): string {
  const spaced = /^\s*\{\s*"[^"]*": /.test(model);
  return joinTokens(jsonTokens(text), spaced);
}

export function sameJsonTokens(left: string, right: string): boolean {
  return oneLineJson(left) === oneLineJson(right);
}

/** Valid JSON, indented. An inner object or list stays on one line where it is short. */
export function indentJson(text: string): string {
  const tokens = jsonTokens(text);
  let output = '';
  let depth = 0;
  const newLine = (): string => `\n${INDENT.repeat(depth)}`;

  for (let index = 0; index < tokens.length; index += 1) {
    const token = tokens[index] ?? '';
    if (token === '{' || token === '[') {
      const short = depth > 0 ? shortValueAt(tokens, index) : undefined;
      if (short) {
        output += joinTokens(short, true);
        index += short.length - 1;
      } else {
        depth += 1;
        output += token + newLine();
      }
    } else if (token === '}' || token === ']') {
      depth = Math.max(0, depth - 1);
      output += newLine() + token;
    } else if (token === ',') {
      output += token + newLine();
    } else {
      output += token === ':' ? ': ' : token;
    }
  }
  return output;
}

function shortValueAt(tokens: readonly string[], start: number): string[] | undefined {
  let depth = 0;
  let width = 0;
  for (let index = start; index < tokens.length && width <= INLINE_WIDTH; index += 1) {
    const token = tokens[index] ?? '';
    width += token.length + (token === ',' || token === ':' ? 1 : 0);
    if (token === '{' || token === '[') depth += 1;
    if (token === '}' || token === ']') depth -= 1;
    if (depth === 0) return tokens.slice(start, index + 1);
  }
  return undefined;
}
