import { execFileSync, execSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changeOneByte, unzip, verifyWithStockTools } from './support/stock-tools';
import { expect, test } from './support/test';
import { YARD } from './support/yard';

function sshKey(path: string, passphrase: string): string {
  execFileSync('ssh-keygen', [
    '-q',
    '-t',
    'ed25519',
    '-N',
    passphrase,
    '-C',
    'publisher@example.com',
    '-f',
    path,
  ]);
  return path;
}

test('a key made in the browser signs, and signature, signer and files show apart', async ({
  app,
  page,
}) => {
  await app.openSample();
  await app.go('Export');
  await app.click('Create a key');
  const privateKey = await app.download('Private key');
  const signers = await app.download('allowed_signers');
  chmodSync(privateKey, 0o600);
  const publicKey = execFileSync('ssh-keygen', ['-y', '-f', privateKey], { encoding: 'utf8' });
  expect(readFileSync(signers, 'utf8')).toContain(publicKey.split(' ')[1]);
  const folder = unzip(await app.download('Export signed zip'));
  expect(verifyWithStockTools(folder, signers)).toContain('Good "waybill" signature');

  await app.open(folder);
  await expect(app.group('Signer')).toContainText('Not trusted yet');
  await app.click('Accept fingerprint');
  await app.click('It matches: trust it');
  await expect(app.group('Signer')).toContainText('You accepted this fingerprint');
  await page.reload();
  await expect(app.group('Signer')).toContainText('You accepted this fingerprint');

  changeOneByte(join(folder, 'policies/POL-DISPATCH.md'));
  await app.open(folder);
  await expect(app.group('Signature')).toContainText('Valid');
  await expect(app.group('Signer')).toContainText('Trusted');
  await expect(app.group('Files')).toContainText('Do not matchpolicies/POL-DISPATCH.md');

  changeOneByte(join(folder, 'manifest.json'));
  await app.open(folder);
  await expect(app.group('Signature')).toContainText(
    'Invalidmanifest.json.sig does not verify manifest.json',
  );
  await expect(app.group('Signer')).toContainText('Unknown');
});

test('an OpenSSH key signs just the manifest', async ({ app, page }, info) => {
  await app.openSample();
  await app.go('Export');
  const folder = unzip(await app.download('Export zip without signing'));
  await app.choose('Load an OpenSSH key', sshKey(info.outputPath('key'), ''));
  const signers = await app.download('allowed_signers');

  const saved: Promise<void>[] = [];
  page.on('download', (file) => saved.push(file.saveAs(join(folder, file.suggestedFilename()))));
  await app.click('Only the manifest and signature');
  await expect.poll(() => saved.length).toBe(2);
  await Promise.all(saved);
  expect(verifyWithStockTools(folder, signers)).toContain('Good "waybill" signature');
});

test('a key with a passphrase is answered with a command that works', async ({ app }, info) => {
  const key = sshKey(info.outputPath('locked'), 'secret words');
  await app.openSample();
  await app.go('Export');
  await app.choose('Load an OpenSSH key', `${key}.pub`);
  await expect(app.main.getByRole('alert')).toContainText('locked.pub');
  await app.choose('Load an OpenSSH key', key);
  const command = await app.section('Signing key').locator('pre').innerText();
  const signers = await app.download('allowed_signers');
  const folder = unzip(await app.download('Export zip without signing'));

  // In place of the user typing the passphrase.
  execFileSync('ssh-keygen', ['-p', '-P', 'secret words', '-N', '', '-f', key]);
  copyFileSync(key, join(folder, 'locked'));
  execSync(command, { cwd: folder, stdio: 'pipe' });
  expect(verifyWithStockTools(folder, signers)).toContain('Good "waybill" signature');
});

test('the only copy of a key is never destroyed unasked, and its signer’s name is kept', async ({
  app,
  page,
}) => {
  const dialog = page.getByRole('dialog');
  const remember = page.getByLabel('Remember it in this browser');
  await app.open(YARD);
  await app.go('Export');
  await app.click('Create a key');
  await app.click('Remove');
  await expect(dialog).toContainText('You have not downloaded it');
  await app.click('Cancel');
  const asked = page.waitForEvent('dialog');
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();

  await remember.click();
  await expect(remember).toBeChecked();
  await page.getByLabel('For the buyer').fill('ada@yard.example');
  await page.reload();
  await remember.click();
  await expect(dialog).toContainText('you can never sign with it again');
  await app.click('Cancel');
  await page.reload();
  await expect(remember).toBeChecked();
  await expect(page.getByLabel('For the buyer')).toHaveValue('ada@yard.example');
  await app.download('Export signed zip');
  await expect(app.main).toContainText('-I ada@yard.example');

  await remember.click();
  await app.click('Stop remembering it');
  await expect(app.section('Signing key')).toContainText('lost when this tab closes');
  await app.click('Remove');
  await app.click('Remove it');
  await page.reload();
  await expect(page.getByRole('button', { name: 'Create a key' })).toBeVisible();
});
