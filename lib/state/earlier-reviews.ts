import { useEffect, useMemo, useState } from 'react';
import { readLocal, writeLocal } from '@/lib/browser/storage/local';
import { listRecents, type Recent } from '@/lib/browser/storage/recents';
import { loadReviews } from '@/lib/browser/storage/reviews';
import {
  byEpisode,
  newReviews,
  reviewLines,
  splitLine,
  type Review,
} from '@/lib/core/episodes/review';
import { isCopyOf } from '@/lib/core/workspace/copies';
import { useRelease } from './release-context';
import { saveReviews, useReviews } from './reviews';
import { useAnswer } from './use-answer';

export interface EarlierReviews {
  from: Recent;
  /** How many episodes they are about. */
  episodes: number;
  carry: () => Promise<void>;
  dismiss: () => void;
}

/** Reviews that this release lacks, made on the one that it was exported from or on another copy. */
export function useEarlierReviews(): EarlierReviews | undefined {
  const release = useRelease();
  const { fingerprint, shape } = release;
  const { id, parent, name } = release.summary;
  const mine = useReviews();
  const [copies, setCopies] = useState<{ from: Recent; reviews: Review[] }[]>([]);

  useEffect(() => {
    const find = async (): Promise<void> => {
      const found = (await listRecents()).filter(
        (recent) =>
          recent.fingerprint !== fingerprint &&
          recent.reviews > 0 &&
          isCopyOf({ id, parent, name, shape }, recent) &&
          readLocal(answeredKey(fingerprint, recent)) === null,
      );
      const loading = found.map(async (from) => ({
        from,
        reviews: await loadReviews(from.fingerprint),
      }));
      setCopies(await Promise.all(loading));
    };
    // Without storage there are no earlier reviews.
    find().catch(() => undefined);
  }, [fingerprint, id, parent, name, shape]);

  const episodes = useAnswer('listEpisodes', copies.length > 0 ? {} : null, {
    priority: 'background',
  }).data;
  const offer = useMemo(() => {
    const known = new Set(episodes?.map((episode) => episode.id));
    const held = [...mine.values()].flatMap(reviewLines).flatMap(splitLine);
    // A fault that was marked here stands.
    const fits = ({ episode_id: episodeId, fault }: Review): boolean =>
      known.has(episodeId) && (fault === null || !mine.get(episodeId)?.mark);
    return copies
      .map(({ from, reviews }) => ({ from, added: newReviews(held, reviews.filter(fits)) }))
      .find(({ added }) => added.length > 0);
  }, [copies, episodes, mine]);
  if (!offer) return undefined;

  const { from, added } = offer;
  const dismiss = (): void => {
    writeLocal(answeredKey(fingerprint, from), 'answered');
    setCopies(copies.filter((copy) => copy.from !== from));
  };
  const carry = (): Promise<void> => saveReviews(release, added).then(dismiss);
  return { from, episodes: byEpisode(added).size, carry, dismiss };
}

function answeredKey(fingerprint: string, from: Recent): string {
  return `earlier-reviews.${fingerprint}.${from.fingerprint}`;
}
