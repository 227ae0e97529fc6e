import { describe, expect, it } from 'vitest';
import { check, Planter, soundFiles } from '../../../test/check-fixture';
import { scratchFolder, waybill } from '../../../test/command';
import { inspectionOf, sqlOf } from '../../../test/connection';
import { shopFiles } from '../../../test/engine-fixture';
import { parquet, textOf, writeFiles, type Files } from '../../../test/files';
import { openFiles } from '../../../test/releases';
import { hostOf, replicaOf } from '../../core/engine/replica';
import { settle, Snapshot } from '../../core/engine/state/snapshot';
import { memorySource } from '../../core/files/source';
import { jsonLinesText } from '../../core/format/json';
import { GRADE_EPISODES, gradeRelease } from '../../core/grading/grade-episodes';
import { openRelease, type Release } from '../../core/release/release';
import { Warehouse } from '../../core/tables/warehouse';
import type { Hire } from '../../core/threads';
import { threadHirer, threadsFor } from './crew';

/** Faults of every stage, with enough idle episodes between them to fill three batches. */
async function faultyFiles(): Promise<Files> {
  const planter = new Planter(await soundFiles())
    .event('EP-01', 3, { seq: 4 })
    .event('EP-02', 2, { 'changes.0.previous_version': 5 })
    .event('EP-03', 2, { dropped: undefined, droped: true })
    .event('EP-04', 2, { reason_code: 'CREDIT_HOLD' })
    .event('EP-05', 1, { seq: 'one' })
    .event('EP-06', 1, { 'args.count': 2n ** 70n })
    .event('EP-11', 2, { 'changes.0.set.customer_id': 'C-404' })
    .set('episodes.jsonl', { episode_id: 'EP-10' }, { passed: true })
    .copy('episodes.jsonl', { episode_id: 'EP-07' })
    .task('TASK-05', { forbiden: [{ tool: 'finish' }] })
    .copy('tasks.jsonl', { task_id: 'TASK-06' }, { instruction: 'Do something else.' });
  const spaced = planter.read('episodes.jsonl').flatMap((episode, at) => [
    episode,
    ...Array.from({ length: 180 }, (_, index) => ({
      episode_id: `idle-${at}-${index}`,
      task_id: index === 0 ? 'TASK-01' : 'TASK-99',
    })),
  ]);
  return planter
    .file('episodes.jsonl', jsonLinesText(spaced))
    .file('events.jsonl', `${textOf(planter.files['events.jsonl'])}{"episode_id":"EP-09",\n`).files;
}

async function openWith(hire: Hire, files: Files): Promise<Release> {
  const sql = sqlOf(await openFiles(shopFiles()));
  return openRelease(memorySource('faulty', files), new Warehouse(sql, undefined, hire));
}

describe('worker threads', () => {
  it('give the same report and grades, however many there are', async () => {
    const files = await faultyFiles();
    const hired: string[] = [];
    const answersWith = async (count: number): Promise<string> => {
      const release = await openWith((job, host, bytes) => {
        const crew = threadHirer(String(count))(job, host, bytes);
        if (crew && count === 3) hired.push(job.name);
        return crew;
      }, files);
      const report = await check(release, { isLastRun: true });
      const grades = count % 3 === 0 ? await gradeRelease(inspectionOf(release)) : [];
      return jsonLinesText([report, ...grades]);
    };
    const alone = await answersWith(0);
    for (const code of ['episode.contract', 'episode.verdict', 'field.unknown', 'line.invalid'])
      expect(alone).toContain(`"code":"${code}","severity"`);
    expect(alone).not.toContain('broke-down');
    const report = alone.slice(0, alone.indexOf('\n') + 1);
    expect([await answersWith(1), await answersWith(2)]).toEqual([report, report]);
    expect(await answersWith(3)).toBe(alone);
    expect(hired).toEqual(['read gists', 'check episodes', 'grade episodes']);
  });

  it('leave the episodes unchecked where one stops, and are ended on cancelling', async () => {
    const stop = new AbortController();
    let ended = 0;
    const release = await openWith(
      (job, host, bytes) => {
        if (job.name !== 'check episodes') return undefined;
        if (ended > 0) stop.abort();
        const crew = threadHirer('1')({ ...job, name: 'lost' }, host, bytes);
        const end = async (): Promise<void> => {
          await crew?.end();
          ended += 1;
        };
        return crew && { ...crew, end };
      },
      await soundFiles(),
    );
    const { ok, unchecked } = await check(release, { isLastRun: true });
    expect(ok).toBe(false);
    expect(unchecked.find(({ code }) => code === 'episode.contract')).toMatchObject({
      cause: 'broke-down',
      reason: expect.stringMatching(/a worker thread stopped.*WAYBILL_THREADS=0/) as string,
    });
    await expect(check(release, { isLastRun: true, signal: stop.signal })).rejects.toThrow(/abort/);
    expect(ended).toBe(2);
  });

  it('are told why their host failed', async () => {
    const host = hostOf(inspectionOf(await openFiles(shopFiles())));
    const failing = { ...host, describe: () => Promise.reject(new Error('The disk is gone.')) };
    const crew = threadHirer('1')(GRADE_EPISODES, failing, 0);
    await expect(crew?.run(null as never)).rejects.toThrow('The disk is gone.');
    await crew?.end();
  });

  it("find a large table's rows by their host's index", async () => {
    const ledger = await parquet(`SELECT 'L-' || range AS id, range AS amount FROM range(60000)`);
    const files = { 'state/ledger.parquet': ledger };
    const opened = await openFiles(shopFiles({ tables: { ledger: { key: 'id' } }, files }));
    const host = hostOf(inspectionOf(opened));
    let lent = 0;
    const rowIndex: typeof host.rowIndex = (...args) => {
      lent += 1;
      return host.rowIndex(...args);
    };
    const snapshot = Snapshot.of(
      (await (await replicaOf({ ...host, rowIndex }))([])).release.tables,
      'base',
    );
    for (let amount = 0; amount < 60_000; amount += 6_000) {
      const row = await settle(snapshot, () => snapshot.table('ledger').get(`L-${amount}`));
      expect(row?.values).toEqual({ id: `L-${amount}`, amount });
    }
    expect(lent).toBe(1);
  });

  it('are as many as the cores, where the work repays them', () => {
    const megabytes = (count: number, cores: number): number => threadsFor(count * 2 ** 20, cores);
    expect([megabytes(100, 8), megabytes(200, 8), megabytes(1000, 1), megabytes(1000, 4)]).toEqual([
      0, 3, 0, 4,
    ]);
    expect(() => threadHirer('many')).toThrow('WAYBILL_THREADS is "many"');
  });

  it('serve the built command', async () => {
    const folder = writeFiles(scratchFolder(), await soundFiles());
    const { status, stdout } = waybill(['check', folder], {
      env: { ...process.env, WAYBILL_THREADS: '2' },
    });
    expect([status, stdout]).toEqual([0, expect.stringContaining('no findings.')]);
  });
});
