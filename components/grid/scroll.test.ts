import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canvasHeight, ROW_HEIGHT, rowWindow, scrollTopShowing } from './scroll';

test('any row can be brought wholly into view, also past the height that a browser lays out', () => {
  const viewport = 700;
  const rowIn = fc
    .integer({ min: 1, max: 20_000_000 })
    .chain((rowCount) =>
      fc.tuple(fc.constant(rowCount), fc.oneof(fc.constant(rowCount - 1), fc.nat(rowCount - 1))),
    );
  fc.assert(
    fc.property(rowIn, ([rowCount, row]) => {
      const geometry = { rowCount, viewport };
      const scrollTop = Math.min(
        scrollTopShowing(geometry, 0, row),
        Math.max(0, canvasHeight(rowCount) - viewport),
      );
      const { first, hiddenPixels } = rowWindow(geometry, scrollTop);
      const top = (row - first) * ROW_HEIGHT - hiddenPixels;
      expect(top).toBeGreaterThanOrEqual(0);
      expect(top + ROW_HEIGHT).toBeLessThanOrEqual(viewport);
    }),
    { seed: 2 },
  );
  expect(canvasHeight(20_000_000)).toBeLessThan(17_000_000);
});
