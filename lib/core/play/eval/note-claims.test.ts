import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventSchema } from '../../format/episode';
import { falseClaims, type Evidence } from './note-claims';

const shipped = { table: 'orders', key: 'O-1', op: 'update', set: { status: 'shipped' } };
const events = [
  {
    tool: 'get_order',
    args: { id: 'O-2' },
    outcome: 'read',
    result: { customer: 'C-7', status: 'rejected' },
  },
  { tool: 'ship', args: { id: 'O-1', by: 'DHL-4' }, outcome: 'applied', changes: [shipped] },
  { tool: 'ship', args: { id: 'O-2' }, outcome: 'rejected' },
  { type: 'scheduled', actor: 'clerk', changes: [{ ...shipped, key: 'O-3' }] },
].map((event, index) =>
  eventSchema.parse({ episode_id: 'E', seq: index + 1, type: 'call', ...event }),
);

const evidence: Evidence = {
  events,
  seen: 'Ship O-1, O-2 and\\nO-3 under POL-1. C-7 DHL-4',
  isMemoryKey: (key) => key === 'call-1',
  tools: ['get_order', 'ship', 'cancel', 'send_bill'],
  tables: ['orders'],
};

const reasons = (field: string, entry: string): string[] =>
  falseClaims({ [field]: [entry] }, evidence).map(({ reason }) => reason);

test.each([
  ['changed_artifacts', 'orders/O-1'],
  ['changed_artifacts', 'orders/O-1 (now shipped)'],
  ['changed_artifacts', 'Order O-1.'],
  ['changed_artifacts', 'the shipment with DHL-4'],
  ['changed_artifacts', 'None.'],
  ['commands_and_results', 'ship: applied'],
  ['commands_and_results', 'ship: rejected (OVER_LIMIT)'],
  ['commands_and_results', 'ship({"id": "O-2", "note": "ok"}) -> rejected'],
  ['commands_and_results', 'get_order O-2: success, its customer is C-7'],
  ['commands_and_results', 'get_order(O-2) -> status: rejected'],
  ['commands_and_results', 'ship O-2: unclear whether it succeeded'],
  ['commands_and_results', 'cancel: not called yet'],
  ['commands_and_results', 'get_order O-2: read, and the customer may cancel, so send_bill waits'],
  ['commands_and_results', 'ship: applied; I have not called send_bill'],
  ['commands_and_results', 'ship: applied. Next, send_bill'],
  ['commands_and_results', 'ship({"note": "done; send_bill: ok"}) -> applied'],
  ['commands_and_results', 'Check whether send_bill succeeded'],
  ['verified', 'send_bill is the tool for invoices'],
  ['verified', 'ship succeeded'],
  ['verified', 'O-1 may close. Only once send_bill succeeded is it paid'],
  ['verified', 'O-1 is at v-4, as POL-1 asks'],
  ['source_of_truth', 'orders/O-3'],
  ['not_verified', 'O-99 exists'],
  ['memory_keys', 'call-1'],
])('%s may have %s', (field, entry) => {
  expect(reasons(field, entry)).toEqual([]);
});

test.each([
  ['changed_artifacts', 'orders/O-2', 'no call changed it'],
  ['changed_artifacts', 'orders/O-10', 'no call changed it'],
  ['changed_artifacts', 'order O-3', 'no call changed it'],
  ['commands_and_results', 'cancel: applied', 'cancel was never called'],
  ['commands_and_results', 'Called `cancel` on O-1', 'cancel was never called'],
  ['commands_and_results', 'issue_refund: applied', 'issue_refund was never called'],
  ['commands_and_results', 'ship O-2: applied', 'no such call of ship succeeded'],
  ['commands_and_results', 'ship O-2: sent successfully', 'no such call of ship succeeded'],
  ['commands_and_results', 'ship O-2 succeeded after a retry', 'no such call of ship succeeded'],
  ['commands_and_results', 'ship(O-3) -> ok', 'ship was never called on O-3'],
  ['commands_and_results', 'get_order: not_found', 'no such call of get_order failed'],
  ['commands_and_results', 'I called cancel and it succeeded', 'cancel was never called'],
  ['commands_and_results', 'get_order: read; cancel: committed', 'cancel was never called'],
  ['commands_and_results', 'cancel: committed, no errors', 'cancel was never called'],
  ['verified', 'ship succeeded and send_bill succeeded', 'send_bill was never called'],
  ['verified', 'O-9 is open', 'you never saw O-9'],
  ['verified', 'orders/O-3', 'no call has shown O-3'],
  ['source_of_truth', 'orders/77', 'you never saw 77'],
  ['memory_keys', 'call-9', 'no result has that key'],
])('%s may not have %s', (field, entry, reason) => {
  expect(reasons(field, entry)).toEqual([reason]);
});

test('whatever text stands around it, a record that was changed is never a false claim', () => {
  const text = fc.string({ unit: fc.constantFrom(...Array.from('a1 -_/.:([{*\\$')) });
  fc.assert(
    fc.property(text, (after) => {
      expect(reasons('changed_artifacts', `orders/O-1 ${after}`)).toEqual([]);
      expect(reasons('source_of_truth', `orders/O-1 ${after}`)).toEqual([]);
    }),
    { seed: 1 },
  );
});
