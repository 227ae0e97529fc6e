import fc from 'fast-check';
import { expect, it } from 'vitest';
import { concatBytes } from '../bytes';
import { EncodingError, WireReader, wireStrings, wireUint32 } from './wire';

const SEEDED = { seed: 4251 };

it('writes a big-endian length before each string', () => {
  expect([...wireStrings('é', '')]).toEqual([0, 0, 0, 2, 0xc3, 0xa9, 0, 0, 0, 0]);
});

it('reads back what it wrote', () => {
  const numbers = fc.integer({ min: 0, max: 0xffffffff });
  const texts = fc.string({ unit: 'binary' });
  fc.assert(
    fc.property(numbers, fc.uint8Array(), texts, (number, bytes, text) => {
      const reader = new WireReader(concatBytes([wireUint32(number), wireStrings(bytes, text)]));
      expect([reader.uint32(), reader.bytes(), reader.text()]).toEqual([number, bytes, text]);
      expect(reader.rest()).toHaveLength(0);
    }),
    SEEDED,
  );
});

it('refuses a string that is cut short anywhere', () => {
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(), (bytes, cut) => {
      const whole = wireStrings(bytes);
      const reader = new WireReader(whole.slice(0, cut % whole.length));
      expect(() => reader.bytes()).toThrow(EncodingError);
    }),
    SEEDED,
  );
});

it('keeps a BOM at the start of a name', () => {
  expect(new WireReader(wireStrings('\ufeffwaybill')).text()).toBe('\ufeffwaybill');
});
