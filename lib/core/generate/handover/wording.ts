import { itemAt, type Random } from '../random';
import { itemId, type Customer, type Item } from './item';

const SEND_ASKS = [
  'Transfer it if it is fit to go. Otherwise return or escalate it.',
  'Please check it against the handover rules, and send it on if you can.',
  'Can you get it moving? If something stops it, deal with that as the policy says.',
];
const RECEIVE_ASKS = [
  'Accept it for them if it is in order. Otherwise return or escalate it.',
  'Please make the intake checks, and take it in if it passes.',
];
const FOLLOW_UPS = [
  'Let the customer know.',
  'The customer needs a notice either way.',
  'Tell the customer what was decided.',
];

/** The wording never depends on the defect, so it cannot give the answer away. */
export function instructionFor(customer: Customer, items: readonly Item[], random: Random): string {
  const who = `${customer.name} (${customer.id})`;
  const request =
    items.length > 1
      ? batchRequest(who, items, random)
      : singleRequest(who, itemAt(items, 0), random);
  return `${request} ${random.pick(FOLLOW_UPS)}`;
}

function batchRequest(who: string, items: readonly Item[], random: Random): string {
  const ids = items.map((item) => item.package.id);
  const list = `${ids.slice(0, -1).join(', ')} and ${ids.at(-1) ?? ''}`;
  return random.pick([
    `Before the shift ends, work through ${list} for ${who}, in that order.`,
    `${who} has several packages waiting. Decide ${list}, one after the other.`,
    `Please clear this batch for ${who}, in order: ${list}.`,
  ]);
}

function singleRequest(who: string, item: Item, random: Random): string {
  const { id, recipient, status } = item.package;
  if (status === 'transferred') {
    const opening = random.pick([
      `${id} is waiting in the intake queue of ${recipient.name}. It is for ${who}.`,
      `${item.sender.name} has sent ${recipient.name} the item ${itemId(item)}, for ${who}.`,
    ]);
    return `${opening} ${random.pick(RECEIVE_ASKS)}`;
  }
  const opening = random.pick([
    `${item.sender.name} has prepared ${id} for ${recipient.name}. The customer is ${who}.`,
    `${who} is still waiting on "${item.title}". The package is ${id}.`,
    `The shift is ending, and ${id} for ${who} has not gone out.`,
    `A package has been prepared for ${itemId(item)}, an item of ${who}.`,
  ]);
  return `${opening} ${random.pick(SEND_ASKS)}`;
}
