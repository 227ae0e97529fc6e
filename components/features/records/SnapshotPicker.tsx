import type { ReactNode } from 'react';
import { Select } from '@/components/ui/Field';
import { parseMomentName } from '@/lib/core/debug/moment';
import { BASE_SNAPSHOT } from '@/lib/core/format/task';
import type { TableAddress } from '@/lib/core/inspect/table-view';
import { useSummary } from '@/lib/state/release-context';
import { setParams } from '@/lib/state/router';
import { snapshotParam } from '@/lib/state/views';

export function SnapshotPicker({ table, snapshot }: TableAddress): ReactNode {
  const { snapshots, tables } = useSummary();
  if (snapshots.length < 2 || parseMomentName(snapshot, snapshots)) return null;
  const differing = tables.find(({ name }) => name === table)?.snapshots ?? [];
  const choices = snapshots.map((name) => ({
    value: name,
    label: name === BASE_SNAPSHOT || differing.includes(name) ? name : `${name} (same as base)`,
  }));
  return (
    <span className="row">
      <span className="faint">Snapshot</span>
      <Select
        label="Snapshot"
        value={snapshot}
        choices={choices}
        onChange={(name) => setParams({ snapshot: snapshotParam(name) })}
      />
    </span>
  );
}
