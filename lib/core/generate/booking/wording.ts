import { formatMoney } from '../../format/money';
import type { Random } from '../random';
import { approvalId, type Client, type Deal } from './deal';

const ASKS = [
  'Book it if it is in order, or return it with the reason.',
  'Please make the usual checks, and then book or return it.',
  'Settle it today, one way or the other.',
  'Can you take it through booking? If it cannot be booked, send it back to Credit.',
  'If everything checks out, book the facility. If not, return it.',
];

const FOLLOW_UPS = [
  'Let the broker know the decision.',
  'The broker needs a notice either way.',
  'Tell the broker when it is done.',
  'Then notify the broker.',
];

/** The wording never depends on the defect, so it cannot give the answer away. */
export function instructionFor(client: Client, deal: Deal, random: Random): string {
  const who = `${client.name} (${client.id})`;
  const id = approvalId(deal);
  const { cover } = deal.insurance;
  const amount = formatMoney(deal.amountCents, deal.currency) ?? '';
  const opening = random.pick([
    `Approval ${id} for ${who} is next in the settlements queue.`,
    `${client.brokerName} is chasing ${id}, the ${cover} funding for ${who}.`,
    `Credit has approved ${amount} for ${who}, under ${id}.`,
    `${id} came through for ${who}, and the insurer is waiting on the premium.`,
    `${who} rang about the funding of their ${cover} premium. I do not have the approval number.`,
    `There is an open approval for the ${cover} policy of ${who}.`,
  ]);
  return `${opening} ${random.pick(ASKS)} ${random.pick(FOLLOW_UPS)}`;
}
