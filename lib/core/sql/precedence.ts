/** In order of precedence. Nobody asks for `loading`: it is where a table's file is read. */
export const LEVELS = ['visible', 'loading', 'summary', 'background'] as const;
export type Level = (typeof LEVELS)[number];

/** Knows what is under way at each level, so that the levels below can wait for it. */
export class Precedence {
  private readonly holds: Record<Level, number> = {
    visible: 0,
    loading: 0,
    summary: 0,
    background: 0,
  };
  private readonly waiting = new Set<() => void>();

  /** `onRelease` is told whenever a level may have become clear. */
  constructor(private readonly onRelease: () => void) {}

  /** Keeps the levels below waiting until `work` has ended. */
  hold(level: Level, work: Promise<unknown>): void {
    const release = (): void => {
      this.holds[level] -= 1;
      this.onRelease();
      for (const look of [...this.waiting]) look();
    };
    this.holds[level] += 1;
    work.then(release, release);
  }

  /** Whether nothing more urgent is under way. */
  isClear(level: Level): boolean {
    return LEVELS.slice(0, LEVELS.indexOf(level)).every((above) => this.holds[above] === 0);
  }

  /** Resolves once the level is clear, or the signal has been aborted. */
  whenClear(level: Level, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const look = (): void => {
        if (!this.isClear(level) && !signal?.aborted) return;
        this.waiting.delete(look);
        signal?.removeEventListener('abort', look);
        resolve();
      };
      this.waiting.add(look);
      signal?.addEventListener('abort', look);
      look();
    });
  }
}
