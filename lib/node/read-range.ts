import { open } from 'node:fs/promises';
import type { Bytes } from '../core/bytes';

/** Part of a file. It is shorter than was asked where the file ends first. */
export async function readRange(path: string, start: number, end: number): Promise<Bytes> {
  const bytes = new Uint8Array(Math.max(0, end - start));
  const handle = await open(path);
  try {
    let filled = 0;
    while (filled < bytes.length) {
      const { bytesRead } = await handle.read(bytes, filled, bytes.length - filled, start + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await handle.close();
  }
}
