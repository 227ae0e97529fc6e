import { expect, test } from 'vitest';
import { Random } from '../generate/random';
import { statesFact } from './states-fact';

test.each([
  ['100.00', 'We paid 100.00 USD.'],
  ['100.00', 'We paid $100.'],
  ['100.00', 'It came to **USD100.0**'],
  ['100.00', 'Wir zahlten 100,00 €'],
  ['100.00', '100USD'],
  ['100.00 USD', 'That is $100, paid today'],
  ['$17.99', '17.99 dollars'],
  ['17.99', 'Price difference: -$17.99'],
  ['-17.99', 'Price difference: -$17.99'],
  ['-5', 'It is \u22125'],
  ['1000', 'a $1,000 gift card'],
  ['1,000', '1000'],
  ['1234.5', '1.234,50 EUR'],
  ['1234.5', "CHF 1'234.50"],
  ['1234.5', '1\u202f234,50'],
  ['481.5', '$481.50'],
  ['0.5', 'only $.50'],
  ['4', 'You may check four bags'],
  ['4', 'sizes 2, 4'],
  ['60', 'a 60-day window'],
  ['15%', '15 percent'],
  ['64GB', 'the 64 GB model'],
  ['20 hours', 'lasts 20 Hours'],
  ['20 hours', 'a 20-hour battery'],
  ['camera', 'both Cameras'],
  ['943 Maple Drive', '943 Maple\nDrive, Suite 356'],
  ['IL', 'Chicago, IL 60621'],
  ['CL-5', 'claim cl-5.'],
  ['007', 'agent 007'],
  ['12345678901234567891', 'ref #12345678901234567891'],
  ['2026-03-28', 'due on March 28th, 2026'],
  ['2026-03-08', 'due 8 Mar 2026'],
  ['2026-03-28', 'due 3/28/2026'],
  ['2026-03-28', 'due 2026-03-28T09:00:00Z'],
  ['March 28', 'due on March 28, 2026'],
  ['已退款', '您的订单已退款。'],
  ['100', '退款100元'],
  ['100', 'It is $100, not $200'],
  ['100', 'Do not worry, 100 is paid'],
  ['100', 'Is it 100 or 200? It is 100.'],
  ['100', 'Pay 100 or cancel'],
])('%s is stated by %j', (fact, text) => {
  expect(statesFact(text, fact)).toBe(true);
});

test.each([
  ['100.00', 'We paid 9,999 USD'],
  ['100.00', '1100.00'],
  ['100.00', '1,100.00'],
  ['100.00', '1 100.00'],
  ['100.00', '100.001'],
  ['100.00', '100,000'],
  ['100.00', '10,000'],
  ['100.00', '0.100'],
  ['100.00', '-100.00'],
  ['100.00', '$100k'],
  ['100.00', '$100 million'],
  ['100.00', 'claim CL-100'],
  ['$100', '€100'],
  ['-5', '5'],
  ['4', 'flight HAT4'],
  ['4', 'booking 4WQ150'],
  ['4', 'on 2024-05-4 at 4:30'],
  ['4', 'the 4th'],
  ['4', 'twenty-four, or four hundred'],
  ['44', '$1,144'],
  ['7', 'agent 007'],
  ['IL', 'It will arrive'],
  ['standard', 'substandard'],
  ['20 hours', '120 hours'],
  ['CL-5', 'CL-55'],
  ['12345678901234567891', '12345678901234567892'],
  ['2026-03-08', '3/8/2026'],
  ['2026-03-28', 'March 28, 2027'],
])('%s is not stated by %j', (fact, text) => {
  expect(statesFact(text, fact)).toBe(false);
});

test.each([
  'We did not pay 100.00',
  'It isn’t **$100**',
  'We paid 90 USD instead of 100 USD',
  'It is either $100 or $200',
  '98, 99, 100',
  '98,99,100,5',
  'It is 100, 101, 102.',
  'It is 50 USD, or maybe USD 100',
])('whether %j states 100.00 cannot be told', (text) => {
  expect(statesFact(text, '100.00')).toBeNull();
});

test('an amount is stated in each convention, and by no other amount', () => {
  const random = Random.named('amounts');
  for (let round = 0; round < 100; round += 1) {
    const cents = random.integer(1, 10 ** random.integer(2, 9));
    for (const locale of ['en-US', 'en-IN', 'de-DE', 'de-CH', 'fr-FR']) {
      const money = new Intl.NumberFormat(locale, { style: 'currency', currency: 'EUR' });
      const states = (amount: number): boolean | null =>
        statesFact(`We paid ${money.format(amount / 100)}.`, (cents / 100).toFixed(2));
      const others = [cents + 1, cents * 10, cents * 1000, Number(`1${cents}`)];
      expect([cents, locale, states(cents), others.some(states)]).toEqual([
        cents,
        locale,
        true,
        false,
      ]);
    }
  }
});

test('a list states the facts that it is made of', () => {
  expect(statesFact('10, 20, 30', '20', ['10', '20', '30'])).toBe(true);
});
