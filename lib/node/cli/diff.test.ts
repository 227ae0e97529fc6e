import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder, waybill } from '../../../test/command';
import { depotFiles, depotTask, PARCELS } from '../../../test/depot-fixture';
import { writeFiles } from '../../../test/files';
import { hasSharedData, sharedPath, WITHOUT_SHARED_DATA } from '../../../test/shared-data';
import type { DiffReport } from '../../core/compare/report';
import { jsonLinesText } from '../../core/format/json';

it('prints what differs, and exits with 0, 1 or 2', () => {
  const earlier = writeFiles(scratchFolder(), depotFiles());
  const later = writeFiles(
    scratchFolder(),
    depotFiles({
      'state/parcels.jsonl': jsonLinesText([...PARCELS.slice(0, 2), { ...PARCELS[2], kg: 41 }]),
      'tasks.jsonl': jsonLinesText([
        depotTask(1, { instruction: 'Go.' }),
        depotTask(2, { allowed_outcomes: ['done'] }),
        depotTask(3),
      ]),
    }),
  );
  const { status, stdout } = waybill(['diff', earlier, later]);
  expect(status).toBe(1);
  for (const line of [
    '~ P3: kg 40 → 41',
    'Tasks graded differently (1)\n  ~ T2: The allowed outcomes changed.',
    'Tasks changed in wording only (1)\n  ~ T1: instruction',
    'Do old scores still compare? Only on 1 of 3 tasks.',
  ]) {
    expect(stdout).toContain(line);
  }
  expect(waybill(['diff', earlier, earlier])).toMatchObject({
    status: 0,
    stdout: 'The two releases hold the same.\n',
  });
  const missing = waybill(['diff', earlier, join(later, 'absent')]);
  expect(missing.status).toBe(2);
  expect(missing.stderr).toMatch(/^waybill: .*absent/);
});

it.skipIf(!hasSharedData)(`names the corrected airline tasks (${WITHOUT_SHARED_DATA})`, () => {
  const [original, scratch] = [sharedPath('public/tau2-airline'), scratchFolder()];
  const [corrected, imported] = [join(scratch, 'corrected'), join(scratch, 'imported')];
  const isKept = (path: string): boolean => path !== join(original, 'tasks.json');
  cpSync(original, corrected, { recursive: true, dereference: true, filter: isKept });
  cpSync(sharedPath('public/tau2-airline-corrected/tasks.json'), join(corrected, 'tasks.json'));
  expect(waybill(['import', 'tau', corrected, '--out', imported]).status).toBe(0);

  const { status, stdout } = waybill(['diff', original, imported, '--json']);
  const { tasks, tables } = JSON.parse(stdout) as DiffReport;
  expect(status).toBe(1);
  expect(tasks.changed.filter(({ grading }) => grading).map(({ id }) => Number(id))).toEqual([
    2, 7, 9, 14, 23, 27, 29, 33, 35, 37, 38, 44,
  ]);
  expect(tables).toEqual({ added: [], removed: [], changed: [] });
});
