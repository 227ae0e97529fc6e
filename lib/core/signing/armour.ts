import type { Bytes } from '../bytes';
import { fromBase64, toBase64 } from './base64';
import { EncodingError } from './wire';

const LINE_LENGTH = 70;

// Not `\s`: that also takes in Unicode spaces, which OpenSSH refuses.
const ASCII_SPACE = /[ \t\n\v\f\r]/g;

export function beginLine(label: string): string {
  return `-----BEGIN ${label}-----`;
}

function endLine(label: string): string {
  return `-----END ${label}-----`;
}

export function armour(label: string, bytes: Uint8Array): string {
  const body = toBase64(bytes);
  const lines = [beginLine(label)];
  for (let start = 0; start < body.length; start += LINE_LENGTH) {
    lines.push(body.slice(start, start + LINE_LENGTH));
  }
  lines.push(endLine(label));
  return `${lines.join('\n')}\n`;
}

/** At least as strict as OpenSSH, so what passes here also passes with stock tools. */
export function unarmour(label: string, text: string): Bytes {
  const header = beginLine(label);
  if (text.startsWith(`${header}\r\n`)) {
    throw new EncodingError('its line endings were changed to CRLF');
  }
  if (!text.startsWith(`${header}\n`)) {
    throw new EncodingError(`it does not start with the line ${header}`);
  }

  const footer = `\n${endLine(label)}`;
  const end = text.indexOf(footer);
  if (end === -1) throw new EncodingError(`it lacks the line ${endLine(label)}`);
  if (withoutSpace(text.slice(end + footer.length)) !== '') {
    throw new EncodingError('it has text after its END line');
  }
  return fromBase64(withoutSpace(text.slice(header.length, end)));
}

function withoutSpace(text: string): string {
  return text.replace(ASCII_SPACE, '');
}
