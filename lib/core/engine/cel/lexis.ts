import { utf8 } from '../../bytes';

const RAW = String.raw`[bB]?[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"\r\n]*"|'[^'\r\n]*')`;
const ESCAPED = String.raw`[bB]?(?<quote>"""|'''|"|')(?:\\[^]|[^\\])*?\k<quote>`;
const QUOTED_FIELD = String.raw`\.\s*\x60(?<field>[\w./ -]+)\x60`;
/** Comments, names and numbers are matched too, so that nothing inside one is taken for another token. */
const TOKEN = new RegExp(
  String.raw`//[^\n]*|(?<raw>${RAW})|${ESCAPED}|${QUOTED_FIELD}|\d*\.\d+|\w+|\f`,
  'g',
);

/** The same expression, with the tokens that the library lacks or misreads spelt another way. */
export function respell(source: string): string {
  return source.replace(TOKEN, (token, raw?: string, _quote?: string, field?: string) => {
    if (field !== undefined) return `['${field}']`;
    if (token === '\f') return ' ';
    if (token.startsWith('.')) return `0${token}`;
    const literal = raw === undefined ? token : withoutRaw(raw);
    return /^b["']/i.test(literal) ? literal.replace(/\P{ASCII}/gu, byteEscapes) : literal;
  });
}

function withoutRaw(literal: string): string {
  return literal.replace(/r/i, '').replaceAll('\\', '\\\\');
}

function byteEscapes(character: string): string {
  return Array.from(utf8(character), (byte) => `\\x${byte.toString(16)}`).join('');
}
