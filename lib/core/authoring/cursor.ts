import { getLocation, type Node } from 'jsonc-parser';
import { jsonTree, nodeAt, standardJson, type JsonPath, type Span } from '../format/json-tree';
import { tryParseJson } from '../format/parse-json';
import type { Site, Slot } from './slot';

/** A string, which may lack its closing quote, or a bare word. */
const TOKEN = /"(?:[^"\\\r\n]|\\.)*"?|[^\s{}[\],:"]+/g;

/** A place in JSON that may be half typed. */
export class JsonCursor {
  readonly path: JsonPath;
  /** It is on a member's name, which is then the last step of `path`. */
  readonly isName: boolean;
  private readonly token: Span;
  private readonly tree: Node | undefined;

  constructor(
    readonly text: string,
    readonly offset: number,
  ) {
    this.token = tokenAround(text, offset);
    const { start, end } = this.token;
    // A bare word is no JSON yet, so the place is asked for just before it.
    const location = getLocation(
      standardJson(text),
      text[start] === '"' && end > start ? start + 1 : start,
    );
    this.path = location.path;
    this.isName = location.isAtPropertyKey;
    this.tree = jsonTree(text);
  }

  get isInString(): boolean {
    return this.offset > this.token.start && this.text[this.token.start] === '"';
  }

  /** A scalar's own text, so a long integer is exact. */
  textAt(path: JsonPath): string | undefined {
    const node = nodeAt(this.tree, path);
    if (!node || node.children) return undefined;
    return unquoted(this.text.slice(node.offset, node.offset + node.length));
  }

  textsAt(list: JsonPath): string[] {
    const items = nodeAt(this.tree, list)?.children ?? [];
    return items.map((_item, index) => this.textAt([...list, index]) ?? '');
  }

  namesAt(path: JsonPath): string[] {
    const node = nodeAt(this.tree, path);
    const members = node?.type === 'object' ? (node.children ?? []) : [];
    return members.map(({ children }) => String(children?.[0]?.value ?? ''));
  }

  site(slot: Slot): Site {
    const { start, end } = this.token;
    return {
      slot,
      start,
      end,
      words: [unquoted(this.text.slice(start, end))],
      typed: unquoted(this.text.slice(start, this.offset)),
      form: this.isName ? 'member' : 'value',
    };
  }
}

function tokenAround(text: string, offset: number): Span {
  const lineStart = text.slice(0, offset).lastIndexOf('\n') + 1;
  for (const match of text.slice(lineStart).matchAll(TOKEN)) {
    const start = lineStart + match.index;
    if (start > offset) break;
    if (offset <= start + match[0].length) return { start, end: start + match[0].length };
  }
  return { start: offset, end: offset };
}

function unquoted(token: string): string {
  if (!token.startsWith('"')) return token;
  const text = tryParseJson(token) ?? tryParseJson(`${token}"`);
  return typeof text === 'string' ? text : token.slice(1);
}
