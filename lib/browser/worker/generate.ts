import type { Bytes } from '@/lib/core/bytes';
import type { Spec } from '@/lib/core/format/spec';
import { generateRelease, type GenerateOptions } from '@/lib/core/generate/generate';
import type { GivenFiles } from '../given-files';

/** Generates a release as files that open like any others. */
export async function generateFiles(spec: Spec, options: GenerateOptions): Promise<GivenFiles> {
  const files: GivenFiles['files'] = [];
  const write = async (path: string, chunks: AsyncIterable<Bytes>): Promise<void> => {
    // Each chunk becomes a blob at once, which the browser may then move out of memory.
    const parts: Blob[] = [];
    for await (const chunk of chunks) parts.push(new Blob([chunk]));
    files.push({ path, blob: new Blob(parts) });
  };
  const { name } = await generateRelease(spec, { write }, options);
  return { name, files, skipped: [] };
}
