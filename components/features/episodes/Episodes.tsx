import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { useRoute } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { EpisodeList } from './EpisodeList';
import { EpisodePage } from './EpisodePage';

export function Episodes(): ReactNode {
  const id = useRoute((route) => route.path[0]);
  const episodes = useAnswer('listEpisodes', {});
  const timeline = useAnswer('timeline', id === undefined ? null : { id });
  if (id === undefined)
    return <Answered answer={episodes}>{(all) => <EpisodeList episodes={all} />}</Answered>;
  return (
    <Answered whole answer={timeline}>
      {(data) => <EpisodePage key={id} timeline={data} episodes={episodes.data ?? []} />}
    </Answered>
  );
}
