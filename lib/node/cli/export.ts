import { resolve } from 'node:path';
import { Command } from 'commander';
import { InputError } from '../../core/errors';
import { isZip } from '../../core/files/zip';
import type { ExportResult } from '../../core/release/export';
import type { Release } from '../../core/release/release';
import type { SigningKey } from '../../core/signing/keys';
import { LockedKeyError, parsePrivateKey, signCommand } from '../../core/signing/private-key';
import { counted } from '../../core/words';
import { exportToDisk } from '../disk-export';
import { withRelease } from '../open-from-disk';
import { readUserFile } from '../user-files';
import { checkRelease, describeFinding } from './check';
import { examples, jsonOption, mapOption, RELEASE_HELP, type CommonOptions } from './options';
import { print, printJson, showProgress, warn } from './terminal';

const ERRORS_SHOWN = 10;

interface ExportFlags extends CommonOptions {
  out: string;
  key?: string;
  check: boolean;
}

export function exportCommand(): Command {
  return new Command('export')
    .description('write a release with its manifest, signed if given a key')
    .argument('<release>', RELEASE_HELP)
    .requiredOption('--out <path>', 'a new folder, or a zip if it ends in .zip')
    .option('--key <file>', 'an OpenSSH Ed25519 private key to sign with')
    .option('--no-check', 'write without looking for faults first')
    .addOption(mapOption())
    .addOption(jsonOption())
    .addHelpText('after', examples('waybill export pilot --out pilot.zip --key release-key'))
    .action(runExport);
}

async function runExport(path: string, flags: ExportFlags): Promise<void> {
  const key = flags.key === undefined ? undefined : await readKey(flags.key, flags.out);
  await withRelease(path, { map: flags.map, progress: showProgress }, async (release) => {
    if (flags.check) await warnOfFaults(release);
    const result = await exportToDisk(release, flags.out, {
      key,
      source: path,
      progress: showProgress,
    });
    reportExport(result, flags);
  });
}

async function readKey(path: string, out: string): Promise<SigningKey> {
  try {
    return await readUserFile(path, parsePrivateKey);
  } catch (error) {
    if (!(error instanceof InputError && error.cause instanceof LockedKeyError)) throw error;
    const folder = isZip(out) ? 'a folder' : out;
    throw new InputError(
      `${path} has a passphrase, which Waybill does not ask for. Export to ${folder} without --key, ` +
        `then run this inside it:\n  ${signCommand(resolve(path))}`,
    );
  }
}

/** An export vouches for the files as they are now, so the user should know where they are unsound. */
async function warnOfFaults(release: Release): Promise<void> {
  const { findings } = await checkRelease(release);
  const open = findings.filter(({ severity, waived }) => severity === 'error' && !waived);
  for (const finding of open.slice(0, ERRORS_SHOWN)) {
    warn(`warning: ${finding.code}: ${describeFinding(finding)}`);
  }
  if (open.length > 0) {
    warn(`warning: exporting with ${counted(open.length, 'open error')}. See \`waybill check\`.`);
  }
}

export function reportExport(
  result: ExportResult,
  { out, json }: CommonOptions & { out: string },
): void {
  const signed = result.signature !== null;
  if (json) {
    printJson({
      out,
      release_id: result.releaseId,
      files: result.files,
      signed,
      unchanged: result.unchanged,
    });
    return;
  }
  const id = result.unchanged ? `${result.releaseId} (unchanged)` : result.releaseId;
  print(
    `Wrote ${out}: ${id}, ${counted(result.files, 'file')}, ${signed ? 'signed' : 'not signed'}`,
  );
}
