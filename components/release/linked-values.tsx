import { useContext, useMemo, type ReactNode } from 'react';
import { JsonTree, type RenderLeaf } from '@/components/values/JsonTree';
import { visitScalars, type Json } from '@/lib/core/format/json';
import type { Sighting } from '@/lib/core/records/ids';
import { isDistinctive } from '@/lib/core/records/mentions';
import { useAnswer } from '@/lib/state/use-answer';
import { PlaceContext, TargetLink } from './links';

const MAX_SIGHTINGS = 300;
const MAX_ID_LENGTH = 100;
const WORD = /(#?[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*)/u;

function sightingId({ text, field }: Sighting): string {
  return `${field}\n${text}`;
}

/** Turns those values in `value` that are ids into links, once the release has said which are. */
export function useIdLinks(value: Json): RenderLeaf {
  const { snapshot } = useContext(PlaceContext);
  const sightings = useMemo(() => {
    const seen = new Map<string, Sighting>();
    visitScalars(value, (scalar, field) => {
      const sighting = { text: String(scalar), field };
      const couldBeId =
        scalar !== null && typeof scalar !== 'boolean' && sighting.text.length <= MAX_ID_LENGTH;
      if (couldBeId && seen.size < MAX_SIGHTINGS) seen.set(sightingId(sighting), sighting);
    });
    return [...seen.values()];
  }, [value]);
  const { data } = useAnswer('resolveIds', sightings.length > 0 ? { sightings, snapshot } : null, {
    priority: 'summary',
  });
  const targets = new Map(
    sightings.map((sighting, index) => [sightingId(sighting), data?.[index]]),
  );

  return ({ value: leaf, field }) => {
    const target = targets.get(sightingId({ text: String(leaf), field }));
    return target && <TargetLink target={target} />;
  };
}

export function LinkedJson({ value, openLevels }: { value: Json; openLevels?: number }): ReactNode {
  return (
    <JsonTree
      value={value}
      renderLeaf={useIdLinks(value)}
      {...(openLevels !== undefined && { openLevels })}
    />
  );
}

/** Plain text, with each id in it a link. */
export function LinkedText({ children }: { children: string }): ReactNode {
  const parts = useMemo(() => children.split(WORD), [children]);
  const words = useMemo(
    () => parts.filter((part, index) => index % 2 === 1 && isDistinctive(part)),
    [parts],
  );
  const link = useIdLinks(words);
  const pieces: ReactNode[] = [''];
  parts.forEach((part, index) => {
    const linked = index % 2 === 1 && link({ value: part, field: '', path: '' });
    if (linked) pieces.push(<span key={index}>{linked}</span>, '');
    else pieces.push(`${pieces.pop() as string}${part}`);
  });
  return <span className="prose">{pieces}</span>;
}
