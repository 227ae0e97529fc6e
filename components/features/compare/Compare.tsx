import type { ReactNode } from 'react';
import { Loading } from '@/components/ui/Feedback';
import { ORIGINAL, useOtherRelease } from '@/lib/state/compare';
import { useParam } from '@/lib/state/router';
import { ChooseOther } from './ChooseOther';
import { ComparisonPage } from './ComparisonPage';

export function Compare(): ReactNode {
  const other = useParam('with');
  return other === undefined ? <ChooseOther /> : <Against key={other} other={other} />;
}

function Against({ other }: { other: string }): ReactNode {
  const isSwapped = useParam('swap') !== undefined;
  const { isReady, error } = useOtherRelease(other);
  if (error !== undefined) return <ChooseOther failure={error} />;
  if (!isReady) return <Loading>Opening the other release</Loading>;
  return <ComparisonPage counterpart={{ other: other === ORIGINAL ? null : other, isSwapped }} />;
}
