import { expect, test } from 'vitest';
import { soundFiles } from '../../../test/check-fixture';
import { Editing } from '../../../test/editing';
import { recordFields } from '../records/record';
import { momentName } from './moment';
import { parsePlayName, playName, runLabel } from './play-name';
import { releaseAt, rowHistory } from './state-at';

test('a play’s name gives it back, and no other id is taken for one', () => {
  const play = {
    taskId: 'T@1',
    calls: [{ tool: 'get', args: { id: 2n ** 60n, to: 'a@2:agent' } }],
  };
  expect(parsePlayName(playName(play))).toEqual(play);
  expect(runLabel(playName(play))).toBe('your play of T@1');
  expect(runLabel('play:1')).toBe('play:1');
});

test('records are read as a play had left them at each step', async () => {
  const { inspection } = await Editing.open(await soundFiles());
  const args = { hire_id: 'H-1001', expected_version: 1, idempotency_key: 'a' };
  const episodeId = playName({ taskId: 'TASK-01', calls: [{ tool: 'dispatch_hire', args }] });
  const record = { table: 'hires', key: ['H-1001'] };
  const statusAt = async (seq: number): Promise<unknown> => {
    const snapshot = momentName({ episodeId, seq, agentView: false });
    const release = await releaseAt(inspection, snapshot);
    const { rows } = await recordFields({ ...inspection, release }, { ...record, snapshot });
    return rows[0]?.status;
  };
  expect([await statusAt(0), await statusAt(1)]).toEqual(['reserved', 'on_hire']);
  expect(await rowHistory(inspection, { ...record, episodeId })).toHaveLength(2);
});
