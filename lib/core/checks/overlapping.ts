/**
 * Works on two batches at once, so that one is computed while DuckDB fetches the other's rows.
 * A failure closes `batches`, and is thrown once the other batch has ended too.
 */
export async function overlapping<T>(
  batches: Generator<T>,
  work: (batch: T) => Promise<void>,
): Promise<void> {
  const takeTurns = async (): Promise<void> => {
    for (const batch of batches) await work(batch);
  };
  for (const ended of await Promise.allSettled([takeTurns(), takeTurns()])) {
    if (ended.status === 'rejected') throw ended.reason;
  }
}
