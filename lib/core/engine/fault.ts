/** An expression failed or a change cannot apply. It becomes an event with the outcome `error`. */
export class Fault extends Error {
  override readonly name = 'Fault';

  /** The same fault, told with the part of the contract or task where it arose. */
  at(place: string): Fault {
    return new Fault(`${place}: ${this.message}`);
  }
}

/** Runs `work`, naming `place` in any fault. Other errors are not the release's, and pass through. */
export function within<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault ? error.at(place) : error;
  }
}
