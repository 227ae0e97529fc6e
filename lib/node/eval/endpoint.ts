import OpenAI, { APIConnectionError, APIConnectionTimeoutError, APIError } from 'openai';
import { messageOf } from '../../core/errors';
import { memberAt, stringifyJson, type JsonObject } from '../../core/format/json';
import { tryParseJson } from '../../core/format/parse-json';
import { shorten } from '../../core/format/shown';
import { valueText } from '../../core/format/values';
import { ModelError, type Model } from '../../core/play/eval/chat';
import { completionSchema, replyOf } from './completion';
import type { Secret } from './secret';

const MESSAGE_WIDTH = 400;
/** The package would send these to whichever address it is given. */
const HEADERS_VARIABLE = 'OPENAI_CUSTOM_HEADERS';
const OVERFLOW =
  /context[ _](length|window|size)|maximum context|prompt is too long|too many (input )?tokens/i;
const NO_MODEL =
  /model_not_found|(invalid|unknown|no such|not a valid) model|model\b.{0,100}(not (exist|found))/i;
const NO_KEY = /invalid_api_key|(invalid|incorrect) api[ _]key|api[ _]key (is )?not valid/i;
/** As `finish_reason`, from gateways, vLLM and DeepSeek. None of them is the model's doing. */
const SERVER_GAVE_UP = ['error', 'abort', 'insufficient_system_resource'];
const NO_QUOTA = 'insufficient_quota';

export interface EndpointOptions {
  baseUrl: URL;
  secret: Secret;
  retries: number;
  timeoutMs: number;
  /** Once it fires, every request rejects with its reason. */
  signal: AbortSignal;
  /** Told of each attempt that fails, whether or not it is made again. */
  onFailure: () => void;
}

/** An OpenAI-compatible server. The package retries, with backoff and as `Retry-After` says. */
export class Endpoint {
  private readonly client: OpenAI;
  private wasReached = false;

  constructor(private readonly options: EndpointOptions) {
    const { baseUrl, secret, retries, timeoutMs, signal, onFailure } = options;
    Reflect.deleteProperty(process.env, HEADERS_VARIABLE);
    // Whatever is left undefined here, the package reads from a variable of its own.
    this.client = new OpenAI({
      baseURL: baseUrl.origin + baseUrl.pathname,
      defaultQuery: Object.fromEntries(baseUrl.searchParams),
      apiKey: secret.key ?? 'none',
      ...(secret.key === undefined && { defaultHeaders: { Authorization: null } }),
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
      logLevel: 'off',
      maxRetries: retries,
      timeout: timeoutMs,
      fetch: async (url, init) => {
        let response: Response | undefined;
        try {
          return (response = await this.fetchWhole(url, init));
        } finally {
          if (!response?.ok && !signal.aborted) onFailure();
        }
      },
    });
  }

  model(name: string, params: JsonObject = {}): Model {
    const { secret, signal } = this.options;
    let hasAnswered = false;
    return async (request) => {
      signal.throwIfAborted();
      // A schema may hold integers that `JSON.stringify` cannot write.
      const body = JSON.parse(
        stringifyJson({ ...params, ...request, model: name }),
      ) as OpenAI.ChatCompletionCreateParamsNonStreaming;
      const answer = await untilAborted(signal, (own) =>
        this.client.chat.completions.create(body, { signal: own }),
      ).catch((error: unknown) => {
        signal.throwIfAborted();
        throw this.explain(error, name, hasAnswered);
      });
      hasAnswered = true;
      return replyOf(completionSchema.parse(secret.strip(answer)), request);
    };
  }

  /** The package times and retries only the headers, so a body that stalls must fail in here. */
  private async fetchWhole(url: string | URL | Request, init?: RequestInit): Promise<Response> {
    const response = await fetch(url, { ...init, redirect: 'manual' });
    this.wasReached = true;
    const text = await response.text();
    const body = tryParseJson(text);
    const headers = new Headers(response.headers);
    headers.set('content-type', 'application/json');
    headers.delete('content-length');
    const [choice] = completionSchema.safeParse(body).data?.choices ?? [];
    if (response.ok && choice && !SERVER_GAVE_UP.includes(choice.finish_reason ?? ''))
      return new Response(text, { headers });

    // Servers differ in where they put the error, and a gateway may send one with status 200.
    const stated = memberAt(body, 'error') ?? body ?? text;
    const said = valueText(memberAt(stated, 'message') ?? stated);
    const message = response.ok ? `The answer is no chat completion: ${said}` : said;
    const [code, type, param] = ['code', 'type', 'param'].map((name) => memberAt(stated, name));
    if ([code, type].includes(NO_QUOTA) || waitMs(headers) > this.options.timeoutMs)
      headers.set('x-should-retry', 'false');
    const status = response.ok || response.status === 304 ? 502 : response.status;
    return new Response(stringifyJson({ error: { message, code, type, param } }), {
      status,
      headers,
    });
  }

  private explain(error: unknown, model: string, hasAnswered: boolean): ModelError {
    const { baseUrl, secret, timeoutMs } = this.options;
    const quote = (text: string): string =>
      shorten(
        secret.stripMessage(text.slice(0, 10 * MESSAGE_WIDTH)).replace(/\s+/g, ' '),
        MESSAGE_WIDTH,
      );
    if (error instanceof APIConnectionTimeoutError)
      return new ModelError(`The endpoint gave no answer within ${timeoutMs / 1000} s`);
    if (error instanceof APIConnectionError) {
      const { cause = error } = error;
      const root = (cause instanceof Error && cause.cause) || cause;
      const isAbsent =
        !this.wasReached && memberAt(root as JsonObject, 'code') !== 'UND_ERR_SOCKET';
      const message = `The connection to ${baseUrl.origin} failed: ${quote(messageOf(root))}`;
      return new ModelError(message, isAbsent ? 'fatal' : 'crash');
    }
    if (!(error instanceof APIError)) return new ModelError(quote(messageOf(error)));

    const { status = 0, code, type, param } = error as APIError;
    const answer = `The endpoint answered ${quote(error.message)}`;
    const all = `${code ?? ''} ${error.message}`;
    const isRefused = status >= 400 && status < 500 && status !== 429;
    const fatal = (advice: string): ModelError => new ModelError(`${answer}\n${advice}`, 'fatal');
    if (status === 401 || (status === 403 && !hasAnswered) || (isRefused && NO_KEY.test(all)))
      return fatal(
        secret.key === undefined
          ? 'OPENAI_API_KEY is not set.'
          : `Check OPENAI_API_KEY, and that it may use "${model}".`,
      );
    if (isRefused && OVERFLOW.test(all)) return new ModelError(answer, 'overflow');
    if (status === 404 || status === 405 || status < 400 || (isRefused && NO_MODEL.test(all)))
      return fatal(
        `Check the model's name, "${model}", and --base-url, which usually ends in /v1.`,
      );
    if (status === 402 || [code, type].includes(NO_QUOTA))
      return fatal('The account has no credit.');
    if (isRefused && !hasAnswered && param && !param.startsWith('messages'))
      return fatal(`It would refuse every request, over "${quote(param)}".`);
    return new ModelError(answer);
  }
}

/** How long the server asks to be left alone. */
function waitMs(headers: Headers): number {
  const after = headers.get('retry-after') ?? '0';
  const stated = Number(headers.get('retry-after-ms')) || Number(after) * 1000;
  return Number.isNaN(stated) ? Date.parse(after) - Date.now() : stated;
}

/** The package heeds no signal while it waits to retry, and never lets go of one. */
function untilAborted<T>(signal: AbortSignal, work: (own: AbortSignal) => Promise<T>): Promise<T> {
  const own = new AbortController();
  return new Promise<T>((resolve, reject) => {
    const abort = (): void => {
      own.abort();
      reject(new Error('The request was given up.'));
    };
    signal.addEventListener('abort', abort);
    void work(own.signal)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}
