import { config } from 'zod';

// Imported before anything else, for its effects.

/** The start of a chunk's address, as it stands in the fragment of a worker's. */
const RELATIVE_CHUNK = encodeURIComponent('"./_next/');

/**
 * The build names its files relative to the page, so that it works under any path. The bundler
 * resolves a worker's against the origin instead, and so they are put right here.
 */
function besidePage(address: string | URL): URL {
  const url = new URL(address, document.baseURI);
  if (!url.hash.includes(RELATIVE_CHUNK)) return url;
  const folder = new URL('.', document.baseURI).pathname;
  url.pathname = folder + url.pathname.slice(1);
  url.hash = url.hash.replaceAll(RELATIVE_CHUNK, encodeURIComponent(`"${folder}_next/`));
  return url;
}

if (typeof document !== 'undefined') {
  // The page's security policy forbids compiling code, and zod would try.
  config({ jitless: true });
  globalThis.Worker = class extends Worker {
    constructor(address: string | URL, options?: WorkerOptions) {
      super(besidePage(address), options);
    }
  };
}
