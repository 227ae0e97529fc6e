import { takeClient } from '@/lib/browser/release-client';
import type { Spec } from '@/lib/core/format/spec';
import type { Progress } from '@/lib/core/release/release';
import { whileBusy } from './activity';
import { openGenerated } from './opening';

/** It has a worker of its own, so cancelling stops it at once and leaves the open release alone. */
export async function generateAndOpen(
  spec: Spec,
  { signal, progress }: { signal: AbortSignal; progress: Progress },
): Promise<void> {
  const client = takeClient();
  const stop = (): void => client.close();
  client.onProgress = progress;
  signal.addEventListener('abort', stop);
  try {
    openGenerated(client, await whileBusy(client.generate(spec)));
  } catch (error) {
    stop();
    throw error;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
