import { wrap, type Remote } from 'comlink';
import type { Spec } from '@/lib/core/format/spec';
import type { previewSpec, SpecPreview } from '@/lib/core/generate/preview';

let started: { preview: Remote<typeof previewSpec>; failure: Promise<never> } | undefined;

function start(): NonNullable<typeof started> {
  const worker = new Worker(new URL('./worker/preview.worker.ts', import.meta.url), {
    type: 'module',
  });
  // A dead worker leaves its promises pending for ever.
  const failure = new Promise<never>((_resolve, reject) => {
    worker.addEventListener('error', () => {
      started = undefined;
      worker.terminate();
      reject(new Error('The preview could not be worked out. Reload the page to try again.'));
    });
  });
  return { preview: wrap<typeof previewSpec>(worker), failure };
}

/** Dealing out many tasks takes seconds, in which the form must still answer. */
export function previewInWorker(spec: Spec, example = 0): Promise<SpecPreview> {
  started ??= start();
  return Promise.race([started.preview(spec, example), started.failure]);
}
