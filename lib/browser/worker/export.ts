import type { Bytes } from '@/lib/core/bytes';
import { zipSink } from '@/lib/core/files/zip';
import type { Inspection } from '@/lib/core/inspect/context';
import { DISCARD, exportRelease, type ExportResult } from '@/lib/core/release/export';
import type { SigningKey } from '@/lib/core/signing/keys';

export function exportManifest(
  { release, progress, signal }: Inspection,
  { key }: { key?: SigningKey },
): Promise<ExportResult> {
  return exportRelease(release, DISCARD, { key, progress, signal });
}

export async function exportZip(
  { release, progress, signal }: Inspection,
  { key }: { key?: SigningKey },
): Promise<ExportResult & { zip: Blob }> {
  // As blobs, the browser can keep the parts of a large zip on disk.
  const parts: Blob[] = [];
  const sink = zipSink(
    new WritableStream<Bytes>({ write: (chunk) => void parts.push(new Blob([chunk])) }),
  );
  const result = await exportRelease(release, sink, { key, progress, signal });
  await sink.close();
  return { ...result, zip: new Blob(parts) };
}
