import { expect, test, vi } from 'vitest';
import { SERVED_INDEX } from '@/lib/core/files/served';
import { fetchServedFiles } from './served-files';

const FILES = Array.from({ length: 120 }, (_, index) => ({ path: `state/${index}.csv`, size: 3 }));
const contentAt = (index: number): string => String(index).padStart(3, '0');

function serve(missing?: number): void {
  vi.stubGlobal('document', { baseURI: 'http://127.0.0.1/' });
  vi.stubGlobal('fetch', async ({ pathname }: URL) => {
    if (pathname === `/${SERVED_INDEX}`)
      return Response.json({ name: 'many', files: FILES, skipped: [] });
    const index = Number(pathname.split('/').pop());
    // Answers come out of order.
    await new Promise((done) => setTimeout(done, (index * 7) % 5));
    return new Response(contentAt(index), { status: index === missing ? 404 : 200 });
  });
}

test('many files keep their order and their own bytes, and the progress ends at the whole', async () => {
  serve();
  const progress = vi.fn();
  const { given } = await fetchServedFiles(progress, new AbortController().signal);
  expect(
    await Promise.all(given.files.map(async ({ path, blob }) => [path, await blob.text()])),
  ).toEqual(FILES.map(({ path }, index) => [path, contentAt(index)]));
  expect(progress).toHaveBeenLastCalledWith('Reading the files', 1);
});

test('a file that cannot be fetched is named', async () => {
  serve(77);
  await expect(fetchServedFiles(vi.fn(), new AbortController().signal)).rejects.toThrow(
    'Cannot get state/77.csv',
  );
});
