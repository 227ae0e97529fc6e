export interface Report {
  /** By the actors. Audits and the runs that resets are compared with come on top. */
  calls: number;
  episodes: number;
  outcomes: Record<string, number>;
  dropped: number;
  /** How often each point of the commit was made to fail. */
  faults: Record<string, number>;
  /** The first rule that was broken, with the evidence. */
  violation: string | null;
}
