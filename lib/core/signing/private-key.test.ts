import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError } from '../errors';
import { armour, unarmour } from './armour';
import { keyFromSeed, publicKeyText } from './keys';
import { formatPrivateKey, LockedKeyError, parsePrivateKey, signCommand } from './private-key';
import { wireStrings } from './wire';

const LABEL = 'OPENSSH PRIVATE KEY';
const key = await keyFromSeed(new Uint8Array(32).fill(1), '');
const text = formatPrivateKey(key);

it('reads back what it wrote', async () => {
  const seeds = fc.uint8Array({ minLength: 32, maxLength: 32 });
  await fc.assert(
    fc.asyncProperty(seeds, fc.string({ unit: 'grapheme' }), async (seed, comment) => {
      const made = await keyFromSeed(Uint8Array.from(seed), comment);
      expect(await parsePrivateKey(formatPrivateKey(made))).toEqual(made);
    }),
    { seed: 8410 },
  );
});

it('refuses a seed of the wrong length', async () => {
  await expect(keyFromSeed(new Uint8Array(31), '')).rejects.toThrow('32 bytes');
});

it('tolerates a BOM, CRLF and blank lines', async () => {
  expect(await parsePrivateKey(`\ufeff\n\n${text}\n`.replaceAll('\n', '\r\n'))).toEqual(key);
});

it.each([
  ['', /empty/],
  ['hello', /not an OpenSSH private key/],
  [`${publicKeyText(key.publicKey)} me\n`, /public key/],
  ['---- BEGIN SSH2 PUBLIC KEY ----\n', /public key/],
  ['PuTTY-User-Key-File-3: ssh-ed25519\n', /PuTTY/],
  [armour('ENCRYPTED PRIVATE KEY', new Uint8Array(8)), /PEM/],
  [text.slice(0, 200), /damaged/],
])('says what the wrong file is (%#)', async (wrong, message) => {
  await expect(parsePrivateKey(wrong)).rejects.toThrow(InputError);
  await expect(parsePrivateKey(wrong)).rejects.toThrow(message);
});

it('names a security key', async () => {
  const type = 'sk-ssh-ed25519@openssh.com';
  const publicKey = { type, blob: wireStrings(type, new Uint8Array(32)) };
  await expect(parsePrivateKey(formatPrivateKey({ ...key, publicKey }))).rejects.toThrow(
    'hardware security key',
  );
});

it('refuses a private half that belongs to another key', async () => {
  const mixed = formatPrivateKey({ ...key, seed: new Uint8Array(32).fill(2) });
  await expect(parsePrivateKey(mixed)).rejects.toThrow('does not match its public half');
});

it('reports a change to any byte as damage, never as a passphrase', async () => {
  const bytes = unarmour(LABEL, text);
  for (const position of bytes.keys()) {
    const changed = bytes.map((byte, index) => (index === position ? byte ^ 0x10 : byte));
    const result = parsePrivateKey(armour(LABEL, changed));
    await expect(result, `byte ${position}`).rejects.toThrow('damaged');
    await expect(result).rejects.not.toBeInstanceOf(LockedKeyError);
  }
});

it('quotes a key path only where the shell needs it', () => {
  expect(signCommand('/keys/id')).toBe('ssh-keygen -Y sign -f /keys/id -n waybill manifest.json');
  expect(signCommand('my key')).toBe("ssh-keygen -Y sign -f 'my key' -n waybill manifest.json");
});
