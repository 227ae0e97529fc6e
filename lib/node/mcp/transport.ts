import { createInterface, type Interface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import {
  parseJSONRPCMessage,
  ProtocolErrorCode,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { messageOf } from '../../core/errors';
import { memberAt, stringifyJson, type Json } from '../../core/format/json';
import { parseJson } from '../../core/format/parse-json';

/**
 * MCP's stdio framing, with exact integers. The SDK's own transport uses `JSON.parse`, which would
 * round the key 9007199254740993 to its neighbour, and so send a write to another row.
 */
export class ExactJsonTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly closed: Promise<void>;
  private markClosed: (() => void) | undefined;
  private lines: Interface | undefined;
  private hasInput = true;
  /** The requests that have had no answer yet. */
  private readonly waiting = new Set<unknown>();

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {
    this.closed = new Promise((resolve) => (this.markClosed = resolve));
  }

  start(): Promise<void> {
    this.lines = createInterface({ input: this.input, crlfDelay: Infinity });
    this.lines.on('line', (line) => this.receive(line));
    this.lines.on('close', () => {
      this.hasInput = false;
      this.closeIfDone();
    });
    return Promise.resolve();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.write(message);
    if ('id' in message && !('method' in message)) this.waiting.delete(message.id);
    this.closeIfDone();
  }

  close(): Promise<void> {
    const { markClosed } = this;
    this.markClosed = undefined;
    if (markClosed) {
      this.lines?.close();
      this.input.destroy();
      this.onclose?.();
      markClosed();
    }
    return Promise.resolve();
  }

  private receive(line: string): void {
    if (line.trim() === '') return;
    let value: Json | undefined;
    let message: JSONRPCMessage;
    try {
      value = parseJson(line);
      message = parseJSONRPCMessage(value);
    } catch (error) {
      const isJson = value !== undefined;
      const code = isJson ? ProtocolErrorCode.InvalidRequest : ProtocolErrorCode.ParseError;
      const reason = isJson ? 'Not a JSON-RPC message.' : `Not valid JSON: ${messageOf(error)}`;
      void this.write({ jsonrpc: '2.0', id: idIn(line), error: { code, message: reason } });
      return;
    }
    if ('method' in message) {
      // Neither a subscription nor a cancelled request is ever answered.
      if ('id' in message && message.method !== 'subscriptions/listen')
        this.waiting.add(message.id);
      if (message.method === 'notifications/cancelled')
        this.waiting.delete(message.params?.requestId);
    }
    this.onmessage?.(message);
  }

  /** A script that pipes its requests in and ends still gets every answer. */
  private closeIfDone(): void {
    if (!this.hasInput && this.waiting.size === 0) void this.close();
  }

  /** A failed write is told by the stream's own `error` event. */
  private write(message: unknown): Promise<void> {
    return new Promise((resolve) =>
      this.output.write(`${stringifyJson(message)}\n`, () => resolve()),
    );
  }
}

/** A line refused for a repeated member still has an id, and its sender is waiting. */
function idIn(line: string): Json {
  try {
    return memberAt(JSON.parse(line) as Json, 'id') ?? null;
  } catch {
    return null;
  }
}
