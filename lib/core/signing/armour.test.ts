import fc from 'fast-check';
import { expect, it } from 'vitest';
import { armour, unarmour } from './armour';

function framed(body: string): string {
  return `-----BEGIN X-----\n${body}\n-----END X-----\n`;
}

it('reads back what it wrote', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 400, size: 'max' }), (bytes) => {
      expect(unarmour('X', armour('X', bytes))).toEqual(bytes);
    }),
    { seed: 70 },
  );
});

it('takes any line length, and a missing final line break', () => {
  expect([...unarmour('X', framed('Q\nQ=\n=').trimEnd())]).toEqual([0x41]);
});

it.each([
  ['stray bits in the last character', framed('QR=='), /base64/],
  ['missing padding', framed('QQ'), /base64/],
  ['padding in the middle', framed('QQ==QQ=='), /base64/],
  ['a Unicode space', framed('QQ\u00a0=='), /base64/],
  ['CRLF', framed('QQ==').replaceAll('\n', '\r\n'), /CRLF/],
  ['text before the header', `\n${framed('QQ==')}`, /does not start/],
  ['text after the footer', `${framed('QQ==')}more`, /after its END/],
  ['no footer', '-----BEGIN X-----\nQQ==\n', /lacks the line/],
])('refuses %s', (_, text, message) => {
  expect(() => unarmour('X', text)).toThrow(message);
});
