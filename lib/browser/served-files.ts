import { batches } from '@/lib/core/collections';
import { InputError, messageOf } from '@/lib/core/errors';
import {
  RECORDED_INDEX,
  SERVED_INDEX,
  type ServedRecording,
  type ServedRelease,
} from '@/lib/core/files/served';
import type { Progress } from '@/lib/core/release/release';
import { refuseTooLargeForBrowser } from '@/lib/core/release/size';
import type { GivenFiles } from './given-files';
import { describeEnvironment } from './relay-client';
import { startToken } from './start-token';
import type { ServedEnvironment } from './worker/environment';

/** Asked for one by one, a thousand small files spend their time on waiting and on redrawing. */
const FILES_AT_ONCE = 50;

export interface Served extends Pick<ServedRelease, 'mapping' | 'usualUrl'> {
  given: GivenFiles;
  recorded?: FetchedRecording | undefined;
  environment?: ServedEnvironment;
  /** Why this page may not use the environment that the server has. */
  environmentError?: string;
}

interface FetchedRecording {
  given: GivenFiles;
  version: string;
}

async function get(path: string, what: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(new URL(path, document.baseURI), { signal }).catch(() => undefined);
  if (response?.ok) return response;
  const cause =
    response?.status === 500 ? await response.text() : 'Is `waybill open RELEASE` still running?';
  throw new InputError(`Cannot get ${what} from the terminal. ${cause}`);
}

/** The files at these addresses, in order. `onRead` hears how many bytes have come. */
async function getFiles(
  wanted: readonly { path: string; address: string }[],
  signal?: AbortSignal,
  onRead?: (bytes: number) => void,
): Promise<GivenFiles['files']> {
  const files: GivenFiles['files'] = [];
  for (const batch of batches(wanted, FILES_AT_ONCE)) {
    const read = batch.map(async ({ path, address }) => ({
      path,
      blob: await (await get(address, path, signal)).blob(),
    }));
    files.push(...(await Promise.all(read)));
    onRead?.(files.reduce((sum, { blob }) => sum + blob.size, 0));
  }
  return files;
}

/** The folder of `--recorded`, unless it is still at the `known` version. */
export async function fetchRecording(known?: string): Promise<FetchedRecording | undefined> {
  const index = (await (await get(RECORDED_INDEX, 'the recording')).json()) as ServedRecording;
  if (index.version === known) return undefined;
  const files = await getFiles(index.files.map((path) => ({ path, address: `recorded/${path}` })));
  return { given: { name: index.name, files, skipped: [] }, version: index.version };
}

/** The release that `waybill open` serves beside this page. */
export async function fetchServedFiles(progress: Progress, signal: AbortSignal): Promise<Served> {
  const served = (await (await get(SERVED_INDEX, 'a release', signal)).json()) as ServedRelease;
  const total = served.files.reduce((sum, { size }) => sum + size, 0);
  refuseTooLargeForBrowser(served.name, total);

  const wanted = served.files.map(({ path }, index) => ({ path, address: `release/${index}` }));
  const files = await getFiles(wanted, signal, (bytes) =>
    progress('Reading the files', bytes / (total || 1)),
  );
  const { name, skipped, mapping, usualUrl } = served;
  const recorded = served.hasRecording ? await fetchRecording() : undefined;
  const release = { given: { name, files, skipped }, mapping, usualUrl, recorded };
  if (!served.hasEnvironment) return release;
  const access = { pageUrl: document.baseURI, token: startToken() };
  return describeEnvironment(access, signal).then(
    (info) => ({ ...release, environment: { access, info } }),
    (error: unknown) => ({ ...release, environmentError: messageOf(error) }),
  );
}
