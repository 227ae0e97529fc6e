// The firm, its customers and its prices are invented.

export const CURRENCY = 'NZD';
export const TODAY = '2026-05-11';
export const MONTH_END = '2026-05-29';

export const DEPOTS = [
  { depot_id: 'DEP-1', name: 'Penrose yard', city: 'Auckland', open_saturdays: true },
  { depot_id: 'DEP-2', name: 'Te Rapa yard', city: 'Hamilton', open_saturdays: true },
  { depot_id: 'DEP-3', name: 'Seaview yard', city: 'Lower Hutt', open_saturdays: false },
  { depot_id: 'DEP-4', name: 'Hornby yard', city: 'Christchurch', open_saturdays: true },
  { depot_id: 'DEP-5', name: 'Kaikorai yard', city: 'Dunedin', open_saturdays: false },
];

/** Name, category, dollars a day, and whether its operator needs a licence. */
export const CATALOGUE: [string, string, number, boolean][] = [
  ['Mini excavator 1.7 t', 'earthmoving', 265, true],
  ['Excavator 5 t', 'earthmoving', 440, true],
  ['Skid steer loader', 'earthmoving', 310, true],
  ['Tracked dumper', 'earthmoving', 175, false],
  ['Scissor lift 6 m', 'access', 160, true],
  ['Boom lift 14 m', 'access', 385, true],
  ['Mobile scaffold tower', 'access', 55, false],
  ['Extension ladder 9 m', 'access', 22, false],
  ['Plate compactor', 'compaction', 68, false],
  ['Trench rammer', 'compaction', 74, false],
  ['Twin drum roller', 'compaction', 230, true],
  ['Generator 6 kVA', 'power', 82, false],
  ['Generator 40 kVA', 'power', 195, false],
  ['Lighting tower', 'power', 120, false],
  ['Concrete mixer', 'concrete', 46, false],
  ['Floor saw', 'concrete', 135, false],
  ['Power trowel', 'concrete', 88, false],
  ['Submersible pump 50 mm', 'pumps', 52, false],
  ['Trash pump 75 mm', 'pumps', 96, false],
  ['Dehumidifier', 'drying', 48, false],
];

export const FIRM_NAMES = [
  ...['Alderbrook', 'Blackreef', 'Copperline', 'Dunmarrow', 'Eastwick', 'Fernhollow'],
  ...['Greyspur', 'Hollinwood', 'Ironbank', 'Juniper Flat', 'Kestrel Bay', 'Longacre'],
];
export const TRADES = ['Builders', 'Civil', 'Drainage', 'Landscapes'];

/** What the credit team knows, and the desk does not. */
export const RISK_NOTES = [
  'Paid late twice in the last quarter',
  'Disputes damage charges as a habit',
  'Main contractor is in arrears elsewhere',
  'Director is selling the business',
];
