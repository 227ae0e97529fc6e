import type { Readable, Writable } from 'node:stream';
import {
  parseJSONRPCMessage,
  ProtocolErrorCode,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { messageOf } from '../../core/errors';
import { spanText } from '../../core/files/entries';
import type { Span } from '../../core/files/splitters';
import { memberAt, stringifyJson, type Json } from '../../core/format/json';
import { parseJson } from '../../core/format/parse-json';
import { inputLines } from '../input-lines';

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
  private hasInput = true;
  /** The requests that have had no answer yet. */
  private readonly waiting = new Set<unknown>();

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    /** Sees each message before the SDK does. */
    private readonly prepare: (message: JSONRPCMessage) => JSONRPCMessage,
  ) {
    this.closed = new Promise((resolve) => (this.markClosed = resolve));
  }

  start(): Promise<void> {
    void this.read();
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
      this.input.destroy();
      this.onclose?.();
      markClosed();
    }
    return Promise.resolve();
  }

  private async read(): Promise<void> {
    try {
      for await (const span of inputLines(this.input)) this.receive(span);
    } catch (error) {
      // Closing destroys the input, which is no fault.
      if (this.markClosed) this.onerror?.(new Error(messageOf(error)));
    }
    this.hasInput = false;
    this.closeIfDone();
  }

  private receive(span: Span): void {
    let line = '';
    let value: Json | undefined;
    let message: JSONRPCMessage;
    try {
      line = spanText(span);
      if (line.trim() === '') return;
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
    this.onmessage?.(this.prepare(message));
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
