import { describe, expect, it } from 'vitest';
import { check, named, plantedFiles, soundFiles } from '../../../test/check-fixture';
import { textOf, type Files } from '../../../test/files';
import { exportFiles, openFiles, openShared, openSource } from '../../../test/releases';
import { hasSharedData, sharedPath, WITHOUT_SHARED_DATA } from '../../../test/shared-data';
import { diskSource } from '../../node/disk-source';
import { editId } from '../draft/draft';
import { unwaiveChange, waiveEdit } from './waivers';

const CONFLICT = { code: 'task.duplicate-id', subject: 'TASK-01' };
const withError = (): Promise<Files> => plantedFiles((p) => p.copy('tasks.jsonl', {}));

describe('a waiver', () => {
  it('keeps its finding in view, lets the release pass, and is listed in the manifest', async () => {
    const files = await withError();
    const release = await openFiles(files);
    expect((await check(release)).ok).toBe(false);

    const waived = await openFiles(files, [waiveEdit(release, CONFLICT, ' On purpose ')]);
    const exported = await openFiles(await exportFiles(waived));
    for (const one of [waived, exported]) {
      const findings = [{ ...CONFLICT, waived: true, waiver_reason: 'On purpose' }];
      expect(await check(one)).toMatchObject({ ok: true, findings });
    }
    expect(exported.manifest?.roles.get('waivers.jsonl')).toEqual({ kind: 'waivers' });
    expect(exported.manifest?.parent).toBe(release.manifest?.releaseId);
  });

  it('is taken back from the draft, or removed from the file', async () => {
    const files = await withError();
    const edit = waiveEdit(await openFiles(files), CONFLICT, 'First');
    const drafted = await openFiles(files, [edit]);
    expect(editId(waiveEdit(drafted, CONFLICT, 'Second'))).toBe(editId(edit));
    expect(unwaiveChange(drafted, CONFLICT)).toEqual({ put: [], remove: [editId(edit)] });

    const exported = await exportFiles(drafted);
    const { put, remove } = unwaiveChange(await openFiles(exported), CONFLICT);
    expect(remove).toEqual([]);
    expect((await check(await openFiles(exported, put))).ok).toBe(false);
  });

  it('needs a reason, and cannot excuse a file', async () => {
    const unlisted = { code: 'file.unlisted', subject: 'waivers.jsonl' };
    const line = JSON.stringify({ ...unlisted, reason: 'Trust me' });
    const release = await openFiles({ ...(await soundFiles()), 'waivers.jsonl': line });
    expect(release.waivers).toHaveLength(1);
    expect((await check(release)).ok).toBe(false);
    expect(() => waiveEdit(release, unlisted, 'Please')).toThrow('cannot be waived');
    expect(() => waiveEdit(release, CONFLICT, ' ')).toThrow('needs a reason');
  });

  it("survives the export of another tool's release", async () => {
    const files = { 'orders.csv': 'order_id,total_cents,currency\nO-1,1.5,AUD\n' };
    const finding = { code: 'table.float-money', subject: 'orders.total_cents' };
    const edit = waiveEdit(await openFiles(files), finding, 'Half cents');
    const exported = await exportFiles(await openFiles(files, [edit]));
    expect(textOf(exported['manifest.json'])).toContain('"path": "waivers.jsonl"');
    expect(await check(await openFiles(exported))).toMatchObject({
      ok: true,
      findings: [{ waived: true }],
    });
  });

  it.skipIf(!hasSharedData)(
    `survives the export of a tau2 domain (${WITHOUT_SHARED_DATA})`,
    async () => {
      const path = 'public/tau2-airline';
      const edit = waiveEdit(
        await openShared(path),
        { code: 'task.do-nothing', subject: '0' },
        'A refusal',
      );
      const drafted = await openSource(await diskSource(sharedPath(path)), [edit]);
      const { findings } = await check(await openFiles(await exportFiles(drafted)));
      expect(findings).toHaveLength(19);
      expect(named({ findings: findings.filter(({ waived }) => waived) })).toEqual([
        'task.do-nothing 0',
      ]);
    },
  );
});
