import type { Reply } from '../../lib/core/engine/run';
import { memberAt, type JsonObject } from '../../lib/core/format/json';
import type { Random } from '../../lib/core/generate/random';
import { ACCOUNT_IDS } from './world';

export interface Move {
  actor: string;
  tool: string;
  args: JsonObject;
}

const WRITES = ['transfer', 'transfer', 'transfer', 'hand_over', 'archive'];

/** A careless client. It remembers versions and keys for too long, even across a reset. */
export class Actor {
  private readonly versions = new Map<unknown, number>();
  private readonly sent: Move[] = [];
  private unanswered: Move | undefined;
  private keys = 0;

  constructor(
    private readonly name: string,
    private readonly random: Random,
  ) {}

  next(): Move {
    const { random, sent, unanswered } = this;
    if (unanswered && random.chance(80)) return unanswered;
    const roll = random.integer(1, 100);
    if (roll <= 25) return { actor: this.name, tool: 'get', args: { id: this.account() } };
    if (roll <= 35 && sent.length > 0) return reordered(random.pick(sent));

    const id = this.account();
    // Every actor counts its keys alike, so theirs collide unless each has keys of its own.
    const key = roll <= 42 ? this.keys : (this.keys += 1);
    const args: JsonObject = {
      id,
      to: this.account(),
      amount: random.integer(0, 60),
      idempotency_key: `k${key}`,
    };
    if (random.chance(75)) args.expected_version = this.versions.get(id) ?? 1;
    const move = { actor: this.name, tool: random.pick(WRITES), args };
    if (sent.push(move) > 5) sent.shift();
    return move;
  }

  /** `reply` is undefined where the call failed outright. */
  hear(move: Move, reply: Reply | undefined): void {
    this.unanswered = !reply || reply.interrupted ? move : undefined;
    if (!reply || reply.interrupted) return;
    const version = memberAt(reply.result, 'target.version') ?? reply.result.current_version;
    if (typeof version === 'number') this.versions.set(move.args.id, version);
  }

  private account(): string {
    return this.random.chance(3) ? 'nobody' : this.random.pick(ACCOUNT_IDS);
  }
}

function reordered(move: Move): Move {
  return { ...move, args: Object.fromEntries(Object.entries(move.args).reverse()) };
}
