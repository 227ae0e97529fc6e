import { CircleAlert, ShieldCheck, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import type { Tone } from '@/components/ui/tone';
import type { Finding } from '@/lib/core/checks/finding';
import { tally, tallyText, type Tally } from '@/lib/core/report/wording';
import { formatCount } from '@/lib/core/words';

export const STANDINGS: Record<keyof Tally, { tone: Tone; icon: LucideIcon; word: string }> = {
  errors: { tone: 'danger', icon: CircleAlert, word: 'error' },
  warnings: { tone: 'warn', icon: TriangleAlert, word: 'warning' },
  waived: { tone: 'neutral', icon: ShieldCheck, word: 'waived' },
};

/** The number of open errors or, without any, of warnings. */
export function FindingsMark({
  findings = [],
}: {
  findings: readonly Finding[] | undefined;
}): ReactNode {
  const counts = tally(findings);
  const worst = counts.errors > 0 ? 'errors' : 'warnings';
  if (counts[worst] === 0) return null;
  return (
    <Badge
      tone={STANDINGS[worst].tone}
      icon={STANDINGS[worst].icon}
      title={tallyText({ findings })}
    >
      {formatCount(counts[worst])}
    </Badge>
  );
}
