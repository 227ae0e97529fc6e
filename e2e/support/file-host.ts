import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { packageRoot } from '../../lib/node/package-root';

/** Like many a host, it does not know WebAssembly. */
const TYPES = new Map([
  ['.html', 'text/html'],
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
  ['.svg', 'image/svg+xml'],
]);

export interface FileHost {
  /** Its own address. Given as a browser's proxy, it answers for every name and forwards nothing. */
  origin: string;
  /** The addresses that it had no file for. */
  misses: string[];
  /** Files whose names match are missing. */
  without: RegExp | undefined;
  /** Runs in the database's worker before anything else. */
  prelude: string;
  stop: () => void;
}

/** Serves the build under `folder`, as plain files with no headers of Waybill's. */
export async function hostFiles(folder: string): Promise<FileHost> {
  const server = createServer((request, response) => {
    const { href, pathname } = new URL(request.url ?? '', host.origin);
    const path = pathname.slice(folder.length) || 'index.html';
    const isHere = pathname.startsWith(folder) && !host.without?.test(path);
    const content = isHere
      ? readFile(join(packageRoot(), 'out', path))
      : Promise.reject(new Error());
    content.then(
      (bytes) => {
        const type = TYPES.get(extname(path)) ?? 'application/octet-stream';
        response.writeHead(200, { 'Content-Type': type });
        if (path.endsWith('/duckdb.worker.js')) response.write(host.prelude);
        response.end(bytes);
      },
      () => {
        host.misses.push(href);
        response.writeHead(404).end('Not found');
      },
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host: FileHost = {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    misses: [],
    without: undefined,
    prelude: '',
    stop: () => server.close().closeAllConnections(),
  };
  return host;
}
