import { InputError, messageOf } from '@/lib/core/errors';

/** The browser would not store some work. It is held in memory, and goes into the next backup. */
export class NotStoredError extends InputError {
  override readonly name = 'NotStoredError';

  constructor(cause: unknown) {
    super(`Not saved: ${explainStorageError(cause)}.`, { cause });
  }
}

/** Another tab changed the same thing since this one read it. Nothing was written. */
export class OvertakenError extends InputError {
  override readonly name = 'OvertakenError';

  constructor(what: string) {
    super(`Not saved: another tab changed ${what} first. Look at that change, then save again.`);
  }
}

/** Its message continues a sentence, as those of `explainStorageError` do. */
export class StorageUnavailableError extends Error {}

export function explainStorageError(error: unknown): string {
  if (error instanceof StorageUnavailableError) return error.message;
  const name = error instanceof Error ? error.name : '';
  if (name === 'QuotaExceededError') return "this browser's storage is full";
  return `this browser refused to store it (${messageOf(error)})`;
}
