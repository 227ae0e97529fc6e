import { useEffect } from 'react';
import { create } from 'zustand';
import { OvertakenError } from '@/lib/browser/storage/errors';
import { watchWork } from '@/lib/browser/storage/news';
import { changeReviews, loadReviews } from '@/lib/browser/storage/reviews';
import { readReviews, type Review } from '@/lib/core/debug/review';
import { blobFile } from '@/lib/core/files/source';
import { jsonLinesText } from '@/lib/core/format/json';
import { counted } from '@/lib/core/words';
import { whileBusy } from './activity';
import { download } from './files';
import { toast } from './notices';
import { useRelease } from './release-context';
import type { OpenRelease } from './session';

type Reviews = ReadonlyMap<string, Review>;
const NONE: Reviews = new Map();

const useLoaded = create<{ fingerprint: string | null; reviews: Reviews }>(() => ({
  fingerprint: null,
  reviews: NONE,
}));

/** They are read once each time that a release is opened. */
let loadedFor: OpenRelease['client'] | undefined;

async function load(fingerprint: string): Promise<void> {
  const stored = await loadReviews(fingerprint);
  useLoaded.setState({
    fingerprint,
    reviews: new Map(stored.map((review) => [review.episode_id, review])),
  });
}

export function followReviews(): () => void {
  return watchWork('reviews', (changed) => {
    const { fingerprint } = useLoaded.getState();
    if (fingerprint !== null && (changed ?? fingerprint) === fingerprint)
      whileBusy(load(fingerprint)).catch(() => undefined);
  });
}

/** The user's reviews of the open release's episodes. They are kept outside the release. */
export function useReviews(): Reviews {
  const { fingerprint, client } = useRelease();
  useEffect(() => {
    if (loadedFor === client) return;
    loadedFor = client;
    // Without storage there are no reviews, and saving one will say why.
    whileBusy(load(fingerprint)).catch(() => undefined);
  }, [fingerprint, client]);
  return useLoaded((loaded) => (loaded.fingerprint === fingerprint ? loaded.reviews : NONE));
}

/** A review with neither a fault nor a note is removed. */
export async function saveReviews(
  { fingerprint }: OpenRelease,
  changed: readonly Review[],
): Promise<void> {
  const isEmpty = ({ fault, note }: Review): boolean => fault === null && note === '';
  const loaded = useLoaded.getState();
  const reviews = new Map(loaded.fingerprint === fingerprint ? loaded.reviews : NONE);
  const changes = changed.map((review) => ({
    episodeId: review.episode_id,
    review: isEmpty(review) ? undefined : review,
    seen: reviews.get(review.episode_id),
  }));
  for (const { episodeId, review } of changes) {
    if (review) reviews.set(episodeId, review);
    else reviews.delete(episodeId);
  }
  useLoaded.setState({ fingerprint, reviews });

  try {
    await whileBusy(changeReviews(fingerprint, changes));
  } catch (error) {
    if (error instanceof OvertakenError) await load(fingerprint);
    throw error;
  }
}

export function exportReviews({ summary }: OpenRelease, reviews: Reviews): void {
  download(`${summary.name} reviews.jsonl`, [jsonLinesText([...reviews.values()])]);
}

export async function importReviews(
  release: OpenRelease,
  file: File,
  episodeIds: ReadonlySet<string>,
): Promise<void> {
  const all = await readReviews(blobFile(file.name, file));
  const known = all.filter(({ episode_id: id }) => episodeIds.has(id));
  const replaced = known.filter(({ episode_id: id }) =>
    useLoaded.getState().reviews.has(id),
  ).length;
  const foreign = known.filter(
    ({ release_id: id }) => id !== null && id !== release.summary.id,
  ).length;
  await saveReviews(release, known);
  const news = [
    `Imported ${counted(known.length, 'review')}.`,
    replaced > 0 && `${replaced} replaced one of yours.`,
    foreign > 0 && `${foreign} came from a release with another id.`,
    all.length > known.length &&
      `${all.length - known.length} named no episode of this release, and were left out.`,
  ];
  toast(news.filter(Boolean).join(' '), all.length > known.length ? 'danger' : 'ok');
}
