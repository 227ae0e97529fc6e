import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { concatBytes, utf8 } from '../bytes';
import { InputError } from '../errors';
import { armour, unarmour } from './armour';
import { keyFromSeed } from './keys';
import { checkSignature, signBytes } from './signature';

const LABEL = 'SSH SIGNATURE';
const key = await keyFromSeed(new Uint8Array(32).fill(1), '');
const message = utf8('{"format":"waybill/1"}\n');
const signature = await signBytes(key, message);
const envelope = unarmour(LABEL, signature);

it('accepts the signed bytes and no others', async () => {
  const { publicKey } = key;
  await fc.assert(
    fc.asyncProperty(fc.uint8Array(), async (bytes) => {
      const signed = await signBytes(key, Uint8Array.from(bytes));
      expect(await checkSignature(signed, Uint8Array.from(bytes))).toEqual({
        valid: true,
        publicKey,
      });
      expect(await checkSignature(signed, concatBytes([bytes, utf8('\n')]))).toEqual({
        valid: false,
        reason: expect.stringContaining('not over these bytes') as string,
        publicKey,
      });
    }),
    { seed: 25519 },
  );
});

it('refuses bytes after the last field', async () => {
  const longer = armour(LABEL, concatBytes([envelope, new Uint8Array(1)]));
  expect(await checkSignature(longer, message)).toEqual({
    valid: false,
    reason: 'The signature file is damaged: it has bytes past its end.',
  });
});

it('refuses every flipped bit', async () => {
  for (const position of envelope.keys()) {
    for (let bit = 1; bit < 0x100; bit *= 2) {
      const changed = envelope.map((byte, index) => (index === position ? byte ^ bit : byte));
      const { valid } = await checkSignature(armour(LABEL, changed), message);
      expect(valid, `byte ${position}, bit ${bit}`).toBe(false);
    }
  }
});

it('answers rubbish without throwing', async () => {
  const wrongTails = fc
    .tuple(fc.nat(envelope.length - 20), fc.uint8Array())
    .map(([cut, tail]) => armour(LABEL, concatBytes([envelope.slice(0, cut), tail])));
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.string({ unit: 'binary' }), wrongTails), async (text) => {
      expect((await checkSignature(text, message)).valid).toBe(false);
    }),
    { seed: 25519, numRuns: 500 },
  );
});

describe('where it cannot check', () => {
  afterEach(() => {
    vi.unstubAllGlobals();
    vi.restoreAllMocks();
  });

  it('says that the page needs a secure context', async () => {
    vi.stubGlobal('crypto', {});
    await expect(signBytes(key, message)).rejects.toThrow('HTTPS or localhost');
    await expect(checkSignature(signature, message)).rejects.toThrow(InputError);
  });

  it('does not blame the signature for a browser without Ed25519', async () => {
    const unsupported = new DOMException('Unrecognized name', 'NotSupportedError');
    vi.spyOn(crypto.subtle, 'importKey').mockRejectedValue(unsupported);
    await expect(checkSignature(signature, message)).rejects.toThrow('WebCrypto with Ed25519');
  });
});
