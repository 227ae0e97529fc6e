import type { ReactNode } from 'react';
import { SnapshotSelect } from '@/components/release/SnapshotSelect';
import { parseMomentName } from '@/lib/core/episodes/moment';
import { BASE_SNAPSHOT } from '@/lib/core/format/task';
import type { TableAddress } from '@/lib/core/records/table-view';
import { useSummary } from '@/lib/state/release-context';

export function SnapshotPicker({ table, snapshot }: TableAddress): ReactNode {
  const { snapshots, tables } = useSummary();
  if (snapshots.length < 2 || parseMomentName(snapshot, snapshots)) return null;
  const differing = tables.find(({ name }) => name === table)?.snapshots ?? [];
  const choices = snapshots.map((name) => ({
    value: name,
    label: name === BASE_SNAPSHOT || differing.includes(name) ? name : `${name} (same as base)`,
  }));
  return <SnapshotSelect snapshot={snapshot} choices={choices} />;
}
