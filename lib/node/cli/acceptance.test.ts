import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchFolder, waybill } from '../../../test/command';
import { writeFiles } from '../../../test/files';
import { hasSharedData, sharedPath, WITHOUT_SHARED_DATA } from '../../../test/shared-data';
import type { Requirement } from '../../core/acceptance/requirement';
import type { CheckReport } from '../../core/checks/finding';
import { jsonFileText } from '../../core/format/json';

const BOOKING_SPEC = {
  domain: 'booking',
  seed: '42',
  tasks: 200,
  families: { unmet_condition: 0.2 },
  outcomes: { booked: 0.6, returned: 0.4 },
  tables: {
    approvals: { min_rows: 100, columns: { amount_cents: 'integer', approved_on: 'date' } },
    conditions: { links: { approval_id: 'approvals' } },
  },
};

function folderWithSpec(spec: string): string {
  return writeFiles(scratchFolder(), { 'asked.json': spec, 'shop/orders.csv': 'order_id\nO-1\n' });
}

describe('waybill check --spec', () => {
  it('prints asked against delivered, and fails on a shortfall', () => {
    const cwd = folderWithSpec('{"tables": {"orders":\n{"min_rows": 2}}}');
    const { status, stdout } = waybill(['check', 'shop', '--spec', 'asked.json'], { cwd });
    expect(status).toBe(1);
    expect(stdout).toContain('Against asked.json: 1 met, 1 unmet');
    expect(stdout).toMatch(/UNMET +tables\.orders\.min_rows +at least 2 rows +1 row\n/);
    expect(stdout).toContain('asked.json:2  tables.orders.min_rows: Asked: at least 2 rows.');
  });

  it.each([
    ['{"dates": {"from": "2026-01-01", "to": "2026-02-01"}}', 1],
    ['{"task_count": 3}', 1],
    ['{"name": "Shop", "seed": 4, "tables": {"orders": {}}}', 0],
  ])('passes only if all that %s requires was measured', (spec, expected) => {
    const cwd = folderWithSpec(spec);
    const { status, stdout } = waybill(['check', 'shop', '--spec', 'asked.json', '--json'], {
      cwd,
    });
    expect([status, (JSON.parse(stdout) as CheckReport).ok]).toEqual([expected, expected === 0]);
  });

  it('lets a waiver cover the release’s own spec, and never the buyer’s', () => {
    const cwd = writeFiles(folderWithSpec('{"tasks": 5}'), {
      'shop/spec.json': '{"tasks": 5}',
      'shop/waivers.jsonl': '{"code": "spec.unmet", "subject": "tasks", "reason": "Later"}',
    });
    expect(waybill(['check', 'shop'], { cwd }).status).toBe(0);
    expect(waybill(['check', 'shop', '--spec', 'asked.json'], { cwd }).status).toBe(1);
  });

  it('does not run on a bad spec', () => {
    const cwd = folderWithSpec('{\n"tasks": -1}');
    const { status, stderr } = waybill(['check', 'shop', '--spec', 'asked.json'], { cwd });
    expect(status).toBe(2);
    expect(stderr).toContain('asked.json: line 2: tasks must not be negative');
  });

  it.skipIf(!hasSharedData)(
    `measures a release that another tool wrote (${WITHOUT_SHARED_DATA})`,
    () => {
      const spec = join(folderWithSpec(jsonFileText(BOOKING_SPEC)), 'asked.json');
      const { stdout } = waybill([
        'check',
        sharedPath('examples/booking-loose'),
        '--spec',
        spec,
        '--json',
      ]);
      const report = JSON.parse(stdout) as CheckReport & { acceptance: Requirement[] };
      const statuses = Object.fromEntries(
        report.acceptance.map(({ field, status }) => [field, status]),
      );
      expect(statuses).toMatchObject({
        domain: 'met',
        tasks: 'unmet',
        'tables.approvals.min_rows': 'unmet',
        'tables.approvals.columns.amount_cents': 'met',
        'tables.approvals.columns.approved_on': 'met',
        'tables.conditions.links.approval_id': 'met',
      });
      const shortfalls = report.findings.filter(({ code }) => code === 'spec.unmet');
      expect(shortfalls.map(({ subject }) => subject)).toEqual(
        Object.keys(statuses).filter((field) => statuses[field] === 'unmet'),
      );
    },
  );
});
