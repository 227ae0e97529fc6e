import { CircleAlert, ShieldCheck, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import type { Tone } from '@/components/ui/tone';
import type { Finding } from '@/lib/core/checks/finding';
import { counted, formatCount } from '@/lib/core/words';
import { tally, type Tally } from '@/lib/state/checks';

export const STANDINGS: Record<keyof Tally, { tone: Tone; icon: LucideIcon; word: string }> = {
  errors: { tone: 'danger', icon: CircleAlert, word: 'error' },
  warnings: { tone: 'warn', icon: TriangleAlert, word: 'warning' },
  waived: { tone: 'neutral', icon: ShieldCheck, word: 'waived' },
};

/** `2 errors, 1 warning, 3 waived`. Empty for no findings. */
export function describeTally({ errors, warnings, waived }: Tally): string {
  const parts = [
    errors > 0 && counted(errors, 'error'),
    warnings > 0 && counted(warnings, 'warning'),
    waived > 0 && `${formatCount(waived)} waived`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** The number of open errors or, without any, of warnings. */
export function FindingsMark({
  findings,
}: {
  findings: readonly Finding[] | undefined;
}): ReactNode {
  const counts = tally(findings);
  const worst = counts.errors > 0 ? 'errors' : 'warnings';
  if (counts[worst] === 0) return null;
  return (
    <Badge tone={STANDINGS[worst].tone} icon={STANDINGS[worst].icon} title={describeTally(counts)}>
      {formatCount(counts[worst])}
    </Badge>
  );
}
