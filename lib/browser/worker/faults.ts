import { headlineOf, InputError, messageOf } from '@/lib/core/errors';

/** The worker cannot go on. Its message is whole, and says what to do. */
export type OnFatal = (message: string) => void;

const OUT_OF_MEMORY =
  /out of memory|allocation fail|failed to allocate|could not allocate|cannot enlarge memory|bad_alloc/i;
/** After one of these, WebAssembly's memory cannot be trusted. */
const TRAP = /memory access out of bounds|^Aborted\(|database has been invalidated/i;

export function isOutOfMemory(error: unknown): boolean {
  return OUT_OF_MEMORY.test(headlineOf(error).split('"')[0] ?? '');
}

export function isTrap(error: unknown): boolean {
  return TRAP.test(headlineOf(error).split('"')[0] ?? '');
}

export function crashMessage(cause: unknown): string {
  if (!isOutOfMemory(cause))
    return `The worker that reads the release stopped (${headlineOf(cause)}). Your draft is kept.`;
  return (
    'The browser ran out of memory for this release. Your draft is kept. ' +
    'Close other tabs and try again, or use the command line: see `waybill --help`.'
  );
}

export class MissingFileError extends InputError {
  constructor(what: string, url: string, cause: unknown) {
    super(
      `${what} could not be loaded from ${url} (${messageOf(cause)}). ` +
        'Check that the whole of Waybill’s build is being served. Your draft is kept.',
    );
  }
}
