/**
 * A point in an episode. Written as text it stands wherever a snapshot's name can, so every screen
 * and link that knows snapshots knows moments too.
 */
export interface Moment {
  /** A recorded episode's id, or a `playName`. */
  episodeId: string;
  /** The state just after this event. Below the first `seq`, the state that the episode starts from. */
  seq: number;
  /** Without the tables and columns that an agent may not see. */
  agentView: boolean;
}

export function momentName({ episodeId, seq, agentView }: Moment): string {
  return `${episodeId}@${seq}${agentView ? ':agent' : ''}`;
}

/** A real snapshot's name is never taken for a moment. */
export function parseMomentName(name: string, snapshots: readonly string[]): Moment | undefined {
  const match = snapshots.includes(name) ? null : /^(.+)@(-?\d+)(:agent)?$/s.exec(name);
  return match
    ? { episodeId: match[1] ?? '', seq: Number(match[2]), agentView: match[3] !== undefined }
    : undefined;
}
