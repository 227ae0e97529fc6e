import type { ComponentProps, ReactNode } from 'react';
import { Select } from '@/components/ui/Field';
import { setParams } from '@/lib/state/router';
import { snapshotParam } from '@/lib/state/views';

/** Chooses the snapshot that the address names. */
export function SnapshotSelect({
  snapshot,
  choices,
}: {
  snapshot: string;
  choices: ComponentProps<typeof Select<string>>['choices'];
}): ReactNode {
  return (
    <span className="row">
      <span className="faint">Snapshot</span>{' '}
      <Select
        label="Snapshot"
        value={snapshot}
        choices={choices}
        onChange={(name) => setParams({ snapshot: snapshotParam(name) })}
      />
    </span>
  );
}
