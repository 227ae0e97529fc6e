import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../../core/errors';
import { SERVED_INDEX, type ServedRelease } from '../../core/files/served';
import { memoryFile, type FileSource, type SourceFile } from '../../core/files/source';
import { explainSystemError, systemErrorCode } from '../system-error';

export const DEFAULT_PORT = 4870;
const PORTS_TRIED = 20;
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const CONTENT_TYPES = new Map([
  ['.html', 'text/html; charset=utf-8'],
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
  ['.json', 'application/json'],
  ['.txt', 'text/plain; charset=utf-8'],
  ['.svg', 'image/svg+xml'],
  ['.wasm', 'application/wasm'],
  ['.woff2', 'font/woff2'],
  ['.ttf', 'font/ttf'],
]);
/** A page carries a stricter policy of its own. A worker heeds only the header of its script. */
const POLICY =
  "default-src 'self' data:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; " +
  "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

export interface ServerContent {
  app: FileSource;
  /** Read anew each time that the page opens it, so that a reload shows what is on disk. */
  release?: (() => Promise<FileSource>) | undefined;
  mapping?: string | null | undefined;
}

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

/**
 * Serves two fixed lists of files, read-only, on loopback. A request only ever picks from those
 * lists: no part of it becomes a path on disk.
 */
export async function startServer(content: ServerContent, port?: number): Promise<RunningServer> {
  const appFiles = new Map(content.app.files.map((file) => [`/${file.path}`, file]));
  let release = await content.release?.();

  const find = async (path: string): Promise<SourceFile | undefined> => {
    if (path === `/${SERVED_INDEX}`) {
      release = await content.release?.();
      return (
        release && memoryFile(SERVED_INDEX, JSON.stringify(describe(release, content.mapping)))
      );
    }
    const index = /^\/release\/(\d+)$/.exec(path)?.[1];
    if (index === undefined) return appFiles.get(path === '/' ? '/index.html' : path);
    const file = release?.files[Number(index)];
    // Without its name it gets no content type, so the browser never renders a release's HTML.
    return file && { ...file, path: '' };
  };

  const server = createServer((request, response) => {
    respond(request, response, find).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else refuse(response, 500, messageOf(error));
    });
  });
  await listen(server, port);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function describe(
  { name, files, skipped }: FileSource,
  mapping: string | null = null,
): ServedRelease {
  return { name, files: files.map(({ path, size }) => ({ path, size })), skipped, mapping };
}

async function respond(
  request: IncomingMessage,
  response: ServerResponse,
  find: (path: string) => Promise<SourceFile | undefined>,
): Promise<void> {
  response.setHeader('X-Content-Type-Options', 'nosniff');
  response.setHeader('Cross-Origin-Resource-Policy', 'same-origin');
  response.setHeader('Content-Security-Policy', POLICY);
  // Another site can point a name of its own at 127.0.0.1, and would then count as this origin.
  if (!LOOPBACK_HOST.test(request.headers.host ?? '')) {
    refuse(response, 403, 'Waybill answers only at localhost or 127.0.0.1.');
    return;
  }
  if (request.method !== 'GET' && request.method !== 'HEAD') {
    response.setHeader('Allow', 'GET, HEAD');
    refuse(response, 405, 'This server is read-only.');
    return;
  }
  const path = decodePath(request.url ?? '');
  const file = await find(path);
  if (!file) {
    refuse(response, 404, 'Not found.');
    return;
  }
  // While a failure can still be told in words.
  await file.slice(0, Math.min(1, file.size));
  response.writeHead(200, {
    'Content-Type': CONTENT_TYPES.get(extname(file.path)) ?? 'application/octet-stream',
    'Content-Length': file.size,
    'Cache-Control': /^\/(_next\/static|vendor)\//.test(path)
      ? 'max-age=31536000, immutable'
      : 'no-store',
  });
  if (request.method === 'HEAD') response.end();
  else await pipeline(file.chunks(), response);
}

function decodePath(url: string): string {
  try {
    return decodeURIComponent(url.replace(/\?.*/s, ''));
  } catch {
    return '';
  }
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(`${message}\n`);
}

/** The port stays the same where it can, because the browser keeps drafts by origin. */
async function listen(server: Server, wanted: number | undefined): Promise<void> {
  for (let port = wanted ?? DEFAULT_PORT; ; port += 1) {
    try {
      await new Promise<void>((resolve, reject) => {
        server.once('error', reject).listen(port, '127.0.0.1', resolve);
      });
      return;
    } catch (error) {
      const mayTryNext = wanted === undefined && port < DEFAULT_PORT + PORTS_TRIED;
      if (mayTryNext && systemErrorCode(error) === 'EADDRINUSE') continue;
      throw new InputError(
        `Cannot serve on port ${port}: ${explainSystemError(error)}. Choose another with --port.`,
      );
    }
  }
}
