import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from '@playwright/test';
import type { App } from './support/app';
import { expectAccessible } from './support/axe';
import { unzip, verifySignOff } from './support/stock-tools';
import { expect, test } from './support/test';

const SPEC = { domain: 'booking', seed: '7', tasks: 30, episodes: 3 };
const COMPLAINT = '<b>Too vague</b> to act on.';
const ADDED = 'Ask for the reference first.';

function messages({ page }: App): Locator {
  return page.getByRole('log');
}

/** Waits for the task under review, and gives its id. */
async function shownTask(app: App, place: number): Promise<string> {
  await expect(app.main.getByText(new RegExp(`^${place} of \\d+$`))).toBeVisible();
  await app.idle();
  return app.main.getByRole('heading', { level: 1 }).first().innerText();
}

async function reword(app: App): Promise<void> {
  const field = app.main.getByLabel('Instruction', { exact: true });
  await field.fill(`${await field.inputValue()} ${ADDED}`);
  await app.saveEdit();
}

test('a pilot goes from a spec through two deliveries to a sign-off', async ({
  app: buyer,
  stranger: builder,
}) => {
  test.slow();
  const { keyboard } = buyer.page;
  const spec = join(buyer.folder({ 'spec.json': JSON.stringify(SPEC) }), 'spec.json');
  const panel = builder.page.getByRole('complementary', { name: 'Open comments' });

  const strip = buyer.main.getByRole('navigation', { name: 'Tasks to review' }).getByRole('link');

  await builder.home();
  await builder.drop([spec]);
  await builder.click('Generate');
  await builder.go('Export');
  await builder.click('Create a key');
  await buyer.open(await builder.download('Export signed zip', 'first'));

  const [rejected, accepted] = await test.step('the buyer reads a sample', async () => {
    await buyer.go('Review');
    await buyer.main.getByLabel('Your name').fill('Ada');
    await buyer.main.getByRole('textbox', { name: 'Tasks' }).fill('4');
    await buyer.main.getByLabel('Seed').fill('pilot');
    await buyer.click('Draw the sample');
    // The families that chance leaves out add some.
    await expect(strip.first()).toBeVisible();
    const drawn = await strip.count();
    await keyboard.press('n');
    const ids = [await shownTask(buyer, 1)];
    for (const name of [
      'Instruction',
      'Policy',
      'Starting records',
      'Expected changes',
      'Reference solution',
    ])
      await expect(buyer.section(name)).toBeInViewport();
    await expectAccessible(buyer.page, 'A task under review');
    await buyer.section('Policy').getByRole('paragraph').first().selectText();
    await buyer.click('Comment on this passage');
    await keyboard.type('Since when?\n');
    await expect(buyer.page.getByRole('dialog')).toBeHidden();
    await keyboard.type(`r${COMPLAINT}\n`);
    for (let place = 2; place <= drawn; place += 1) {
      ids.push(await shownTask(buyer, place));
      await keyboard.press('a');
    }
    await expect(buyer.section('Sample')).toContainText(
      'At most 70% of the tasks are bad, with 95% confidence.',
    );
    await keyboard.press('Control+z');
    expect(await shownTask(buyer, drawn)).toBe(ids.at(-1));
    await expect(buyer.page.getByRole('button', { name: /^Accept/, pressed: false })).toBeVisible();
    await keyboard.press('a');
    await expect(buyer.section('Sample')).toContainText('At most 70%');
    return ids as [string, string];
  });
  const review = await buyer.download('Save the review', 'to-builder');

  await test.step('the builder works through the comments', async () => {
    const damaged = review.replace('.review', '-damaged.review');
    writeFileSync(damaged, readFileSync(review, 'utf8').replace('"rejected"', '"accepted"'));
    await builder.drop([damaged]);
    await expect(messages(builder)).toContainText(
      /damaged\.review\.json: it is damaged.*Nothing was changed/,
    );
    await builder.drop([review]);
    await expect(messages(builder)).toContainText(/1 sample, \d marks, 2 comments/);
    await builder.go('Tasks');
    await expect(panel).toContainText('Ada: Since when?');
    await panel.getByLabel('Your name').fill('Bo');
    await panel.getByRole('link', { name: rejected }).click();
    await builder.click('Edit');
    await expect(panel.getByRole('group', { name: 'Comment' })).toContainText(COMPLAINT);
    await reword(builder);
    await panel.getByRole('button', { name: 'Reply' }).click();
    await builder.page.keyboard.type('Reworded.\n');
    await panel.getByRole('button', { name: 'Resolve' }).click();
    await expect(panel.getByRole('link', { name: rejected })).toBeHidden();
    await builder.jump(accepted);
    await builder.click('Edit');
    await reword(builder);
  });
  const answers = await builder.download('Save the review', 'to-buyer');
  await builder.go('Export');
  const second = await builder.download('Export signed zip', 'second');

  await test.step('the buyer looks again at what changed', async () => {
    await buyer.jump(rejected);
    await buyer.comment('Written meanwhile.');
    await buyer.open(second);
    await buyer.click('Carry over the review');
    await buyer.choose('Open a review', answers);
    await expect(messages(buyer)).toContainText('1 comment, 1 resolved thread');
    const changed = (group: string): Locator =>
      buyer.group(`${group}, and changed since`).getByRole('link');
    await expect(changed('Accepted')).toHaveText([accepted]);
    await expect(changed('Rejected or queried')).toHaveText([rejected]);
    await expect(buyer.section('Sample')).toContainText('At most 74%');
    await changed('Rejected or queried').click();
    await expect(buyer.section('Comments').getByRole('paragraph')).toHaveText([
      COMPLAINT,
      'Reworded.',
      'Written meanwhile.',
    ]);
    for (const place of [1, 2]) {
      await shownTask(buyer, place);
      await expect(buyer.section('What changed')).toContainText(ADDED);
      await keyboard.press('a');
    }
    // The correction is one bad task fewer, and says nothing of those that nobody read.
    await expect(buyer.section('Sample')).toContainText('At most 67%');
  });

  await buyer.drop([spec]);
  await buyer.click('Acceptance');
  await buyer.click('Sign off');
  await buyer.click('Create a key');
  await buyer.page.locator('#identity').fill('buyer@example.com');
  const signers = await buyer.download('allowed_signers');
  const signOff = await buyer.download('Sign and download');
  expect(verifySignOff(signOff, unzip(second), signers)).toMatchObject({
    decision: 'accepted',
    spec: SPEC,
    sample: {
      tasks: 30,
      rejected: 0,
      unreviewed: 0,
      not_accepted_as_drawn: 1,
      max_bad_tasks: 20,
      reviewers: ['Ada'],
    },
  });
  await expect(buyer.section('Sign-off')).toContainText('At most 67% of the tasks are bad');
});
