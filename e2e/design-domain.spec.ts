import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { waybill } from '../test/command';
import { expectAccessible } from './support/axe';
import { expect, test } from './support/test';

const DDL = `CREATE TABLE shippers (
  shipper_id TEXT PRIMARY KEY,
  standing TEXT NOT NULL CHECK (standing IN ('good', 'blocked'))
);
CREATE TABLE claims (
  claim_id TEXT PRIMARY KEY,
  shipper_id TEXT NOT NULL REFERENCES shippers,
  lodged_on DATE NOT NULL
);`;

test('a buyer goes from DDL, through forms and pickers, to a sound pilot', async ({
  app,
  page,
}, info) => {
  const parts = page.getByRole('navigation', { name: 'Parts of the domain' });
  const problems = page.getByRole('status', { name: 'Problems' });
  const pick = async (button: string | RegExp, typed: string): Promise<void> => {
    await app.click(button);
    await page.getByRole('dialog').getByRole('combobox').fill(typed);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('dialog')).toBeHidden();
  };

  await page.goto(`${app.url}#/design`);
  await app.click(/^SQL DDL/);
  await page.getByRole('textbox', { name: 'SQL DDL' }).fill(DDL);
  await app.click('Make a domain');
  await parts.getByRole('link', { name: 'claims' }).click();
  await expect(page.getByRole('table', { name: 'Sample rows of claims' })).toContainText(/SH-\d+/);
  await app.replaceInEditor('per: shippers', 'per: shippers # who lodged it');

  await pick('Add machine', 'claims');
  await pick('Add move', 'pay_claim');
  await pick('To:', 'paid');
  await expect(app.group('Statuses of claims')).toContainText('pay_claim');
  await pick('Add job', 'pay');
  await pick('Add rule', 'blocked');
  await expect(problems).toContainText(/Line \d+rules\.blocked\.require/);
  await expect(app.section('Form')).toContainText('Needed');
  await pick('Add condition', 'shipper.standing');
  await page
    .getByLabel('The policy says', { exact: true })
    .fill('A shipper must be in good standing.');
  await pick('If broken:', 'escalated');
  await app.click('Undo');
  await expect(problems).toContainText('rules.blocked.outcome');
  await app.click('Redo');

  await page.reload();
  await expect(app.section('Example task')).toContainText('escalated (BLOCKED)');
  await expect(app.section('Policy text')).toContainText('A shipper must be in good standing.');
  await expectAccessible(page, 'Design, with a domain');
  const file = readFileSync(await app.download('Download'), 'utf8');
  expect(file).toContain('per: shippers # who lodged it');
  expect(file).toContain("require: shipper.standing == 'good'");

  await app.click('Spec');
  await page.getByLabel('Episodes', { exact: true }).fill('4');
  await page.getByLabel('Percent blocked').fill('25');
  await expect(app.group('Tasks by family')).toContainText('blocked6');
  const spec = await app.download('Download');
  await app.click('Generate');
  await app.idle();
  await app.go('Checks');
  await expect(app.main).toContainText('No findings');

  const { stdout } = waybill(['generate', spec, '--out', info.outputPath('pilot'), '--json']);
  const { release_id: id } = JSON.parse(stdout) as { release_id: string };
  await expect(page.locator('footer')).toContainText(id);
});

test('a domain file alone gives the release that the terminal makes of it', async ({
  app,
  page,
}, info) => {
  const file = resolve('lib/core/generate/built-in/starter.yaml');
  await page.goto(`${app.url}#/design`);
  await app.drop([file]);
  await app.click('Generate');
  const { stdout } = waybill(['generate', file, '--out', info.outputPath('pilot'), '--json']);
  const { release_id: id } = JSON.parse(stdout) as { release_id: string };
  await expect(page.locator('footer')).toContainText(id);
});
