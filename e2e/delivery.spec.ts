import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waybill } from '../test/command';
import { parquet } from '../test/files';
import { unzip, verifyWithStockTools } from './support/stock-tools';
import { expect, test } from './support/test';
import { YARD } from './support/yard';

test('an export for agents needs an override, is the terminal’s own, and is signed by a remembered key', async ({
  app,
  page,
}, info) => {
  // The browser's private file system stands in for the folder that its picker would give.
  await page.addInitScript(() =>
    Object.assign(globalThis, { showDirectoryPicker: () => navigator.storage.getDirectory() }),
  );
  const source = app.folder({
    ...YARD,
    'tasks.jsonl': '{"task_id": "T-1", "instruction": "Sweep.", "policies": ["care", "absent"]}\n',
    'leaves.parquet': await parquet(
      "SELECT i AS id, 'oak' AS tree, 1.50 AS grams FROM range(9) t(i)",
    ),
    'waybill.map.json': '{"tables": {"leaves": {"key": "id", "hidden": ["tree"]}}}',
  });
  await app.open(source);
  await app.go('Export');
  const storedKeys = (): Promise<unknown[]> =>
    page.evaluate(async () => {
      const result = <T>(request: IDBRequest<T>): Promise<T> =>
        new Promise((done) => (request.onsuccess = () => done(request.result)));
      const db = await result(indexedDB.open('waybill'));
      const all = await result(db.transaction('keys').objectStore('keys').getAll());
      return (all as { key: { sealed: CryptoKey } }[]).map(({ key }) => ({
        members: Object.keys(key),
        extractable: key.sealed.extractable,
      }));
    });
  await app.click('Create a key');
  const signers = await app.download('allowed_signers');
  expect(await storedKeys()).toEqual([]);
  await page.getByLabel('Remember it in this browser').click();
  await expect.poll(storedKeys).toEqual([{ members: ['publicKey', 'sealed'], extractable: false }]);

  await app.click('Only what agents may see');
  await page.reload();
  await expect(app.section('What is written')).toContainText('leaves.parquetwithout tree');
  await expect(app.section('What stays behind')).toContainText('episodes.jsonl');
  const override = page.getByLabel('Export with 1 open error');
  await expect(override).not.toBeChecked();
  await expect(page.getByRole('button', { name: 'Export signed zip' })).toBeDisabled();
  await override.check();
  const zip = await app.download('Export signed zip');
  const folder = unzip(zip);
  expect(verifyWithStockTools(folder, signers)).toContain('Good "waybill" signature');
  const out = info.outputPath('from-terminal');
  waybill(['export', source, '--out', out, '--audience', 'agent', '--no-check']);
  expect(readdirSync(out)).toEqual(['leaves.parquet', 'manifest.json', 'policies', 'tasks.jsonl']);
  expect(readFileSync(join(folder, 'manifest.json'))).toEqual(
    readFileSync(join(out, 'manifest.json')),
  );

  for (const name of ['for-agents.zip', 'for-agents-2.zip']) {
    await app.click('Save zip in a folder');
    await expect(app.section('Download')).toContainText(name);
  }
  const streamed = await page.evaluate(async () => {
    const handle = await (await navigator.storage.getDirectory()).getFileHandle('for-agents.zip');
    return [...new Uint8Array(await (await handle.getFile()).arrayBuffer())];
  });
  expect(Buffer.from(streamed)).toEqual(readFileSync(zip));

  await app.click('Remove');
  await app.click('Remove it');
  await expect.poll(storedKeys).toEqual([]);
});

test('another tool’s release goes to agents once its owner has said that nothing is hidden', async ({
  app,
  page,
}) => {
  await app.open(app.folder({ 'items.jsonl': '{"id": 1}\n', 'answers.md': 'It is 1.' }));
  await app.go('Export');
  await app.click('Only what agents may see');
  const nothingHidden = page.getByLabel('Nothing is hidden');
  await expect(nothingHidden).not.toBeChecked();
  await expect(page.getByRole('button', { name: 'Export zip without signing' })).toBeDisabled();
  await nothingHidden.check();
  const folder = unzip(await app.download('Export zip without signing'));
  expect(readdirSync(folder)).toEqual(['items.jsonl', 'manifest.json']);
});

test('an RSA signature is verified, and an edit says that the export will not have it', async ({
  app,
  page,
}, info) => {
  const [signed, key] = [info.outputPath('signed'), info.outputPath('key')];
  waybill([
    'export',
    app.folder({ 'items.jsonl': '{"id": 1, "cause": "rust"}\n' }),
    '--out',
    signed,
  ]);
  const env = { ...process.env, SSH_AUTH_SOCK: undefined };
  const sshKeygen = (...args: string[]): unknown =>
    execFileSync('ssh-keygen', ['-q', '-f', key, ...args], { cwd: signed, env });
  sshKeygen('-t', 'rsa', '-b', '2048', '-N', '');
  sshKeygen('-Y', 'sign', '-n', 'waybill', 'manifest.json');
  await app.open(signed);
  await expect(page.getByRole('group', { name: 'Signature' })).toContainText('Valid');

  await app.go('Manifest');
  await app.click('Nothing hidden');
  await page.getByLabel('cause').click();
  await page.keyboard.press('Escape');
  await app.go('Export');
  await expect(app.section('Download')).toContainText('The export will be unsigned');
});
