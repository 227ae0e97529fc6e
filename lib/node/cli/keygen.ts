import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { InputError } from '../../core/errors';
import { allowedSignersLine } from '../../core/signing/allowed-signers';
import { fingerprint, keyFromSeed, publicKeyText, SEED_BYTES } from '../../core/signing/keys';
import { formatPrivateKey } from '../../core/signing/private-key';
import { explainSystemError } from '../system-error';
import { examples, jsonOption, type CommonOptions } from './options';
import { print, printJson } from './terminal';

interface KeygenOptions extends CommonOptions {
  out: string;
  identity: string;
}

export function keygenCommand(): Command {
  return new Command('keygen')
    .description('write an OpenSSH Ed25519 key pair for signing releases')
    .requiredOption('--out <file>', 'the private key; the public key goes to <file>.pub')
    .option(
      '--identity <name>',
      'who the key stands for in allowed_signers',
      'publisher@example.com',
    )
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples('waybill keygen --out release-key --identity releases@acme.example'),
    )
    .action(keygen);
}

async function keygen({ out, identity, json }: KeygenOptions): Promise<void> {
  const existing = [out, `${out}.pub`].find((path) => existsSync(path));
  if (existing !== undefined)
    throw new InputError(`${existing} already exists, and a key is never overwritten.`);

  const key = await keyFromSeed(new Uint8Array(randomBytes(SEED_BYTES)), identity);
  const signersLine = allowedSignersLine(identity, key.publicKey);
  try {
    await mkdir(dirname(out), { recursive: true });
    await writeFile(out, formatPrivateKey(key), { mode: 0o600, flag: 'wx' });
    await writeFile(`${out}.pub`, `${publicKeyText(key.publicKey)} ${identity}\n`, { flag: 'wx' });
  } catch (error) {
    throw new InputError(`Cannot write ${out}: ${explainSystemError(error)}.`);
  }

  const keyFingerprint = await fingerprint(key.publicKey);
  if (json) {
    printJson({
      private_key: out,
      public_key: `${out}.pub`,
      fingerprint: keyFingerprint,
      allowed_signers: signersLine,
    });
    return;
  }
  print(`Wrote ${out} (keep it private) and ${out}.pub\nFingerprint: ${keyFingerprint}`);
  print(`Give the buyer this line for their allowed_signers file:\n${signersLine}`);
}
