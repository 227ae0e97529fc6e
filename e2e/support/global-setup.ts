import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeFiles } from '../../test/files';
import { soundFiles } from '../../test/sample/files';
import { SAMPLE_NAME } from '../../test/sample/sample';
import { SAMPLE_VARIABLE } from './sample';

/** Writes the sample once for the whole run, and returns what removes it. */
export default async function setup(): Promise<() => void> {
  const folder = mkdtempSync(join(tmpdir(), 'waybill-test-'));
  process.env[SAMPLE_VARIABLE] = writeFiles(join(folder, SAMPLE_NAME), await soundFiles());
  return () => rmSync(folder, { recursive: true, force: true });
}
