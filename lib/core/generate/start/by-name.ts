import type { ValueFields } from '../../format/domain-tables';
import type { SpecColumnType } from '../../format/spec';

/** The pattern is matched against `noun.column`, both in snake case. The first that fits counts. */
type Guess = [pattern: RegExp, value: ValueFields];

const PEOPLE =
  '(customer|client|patient|member|user|guest|student|passenger|subscriber|person|employee|staff|actor|author|contact|agent|driver|doctor|teacher|manager|owner|buyer|recipient|sender)';
const FIRMS =
  '(company|vendor|supplier|shipper|carrier|store|shop|merchant|partner|broker|insurer|organi[sz]ation|org|account|tenant|manufacturer|brand|business)';

const fake = (pattern: string, method: string): Guess => [new RegExp(pattern), { fake: method }];
const nameOf = (nouns: string, method: string): Guess =>
  fake(`(^|_)${nouns}\\.(name|title|label)$|[._]${nouns}(_name|_title)?$`, method);

const TEXTS: Guess[] = [
  fake('[._](first|given|fore)_?name$', 'person.firstName'),
  fake('[._](last|family|sur|middle)_?name$', 'person.lastName'),
  fake('[._]e_?mail(_address)?$', 'internet.email'),
  fake('[._](phone|fax|mobile|tel|telephone)(_n(o|umber))?$', 'phone.number'),
  fake('[._](user_?name|login|handle|nickname)$', 'internet.username'),
  fake('[._](password|secret|token|hash|salt|digest)(_|$)', 'string.alphanumeric'),
  fake('[._](url|website|home_?page|link)$', 'internet.url'),
  fake('[._]ip(_address)?$', 'internet.ip'),
  fake('[._]address_?(line_?)?2$', 'location.secondaryAddress'),
  fake('[._](address_?(line_?)?1?|street)$', 'location.streetAddress'),
  fake('[._](zip|post(al)?)(_?code)?$', 'location.zipCode'),
  fake('[._]country_code$', 'location.countryCode'),
  fake('[._]time_?zone$', 'location.timeZone'),
  nameOf('(city|town|territory)', 'location.city'),
  nameOf('country', 'location.country'),
  nameOf('(state|province|region|district|county)', 'location.state'),
  fake('[._](origin|destination|airport)$', 'airline.airport'),
  fake('[._]currency(_code)?$', 'currency'),
  fake('[._](sex|gender)$', 'person.sex'),
  fake('[._]iban$', 'finance.iban'),
  fake('[._]isbn$', 'commerce.isbn'),
  fake('[._](vin)$', 'vehicle.vin'),
  fake('[._]colou?r$', 'color.human'),
  fake('[._](file_?name|path|photo|picture|image|avatar)$', 'system.fileName'),
  fake('[._](salutation|title_of_courtesy)$', 'person.prefix'),
  fake(`(^|_)${PEOPLE}\\.title$|[._](job|contact)_title$|[._]position$`, 'person.jobTitle'),
  nameOf('(artist|band)', 'music.artist'),
  nameOf('album', 'music.album'),
  nameOf('(track|song)', 'music.songName'),
  nameOf('genre', 'music.genre'),
  nameOf('(book|film|movie|film_text)', 'book.title'),
  [
    /(^|_)(work_item|ticket|issue|task|case|project)\.(name|title)$/,
    { text: '{company.buzzPhrase:capital}' },
  ],
  nameOf('(product|item|article)', 'commerce.productName'),
  nameOf('(category|department)', 'commerce.department'),
  nameOf('(team|group)', 'person.jobArea'),
  nameOf(FIRMS, 'company.name'),
  nameOf(PEOPLE, 'person.fullName'),
  fake(
    '[._](full_name|display_name|composer|assignee|ship_name|\\w+ed_(by|to))$',
    'person.fullName',
  ),
  [
    /(^|_)language\.name$|[._]language$/,
    { one_of: ['English', 'Spanish', 'French', 'German', 'Japanese', 'Italian'] },
  ],
  [/[._]status$/, { one_of: { open: 3, closed: 1 } }],
  [/[._](priority|severity)$/, { one_of: ['low', 'normal', 'high'] }],
  [/[._](type|kind|tier|level|plan)$/, { one_of: ['basic', 'standard', 'premium'] }],
  [/[._]reason$/, { one_of: ['no longer needed', 'made by mistake', 'details missing'] }],
  [/[._]method$/, { one_of: ['card', 'transfer', 'cash'] }],
  [/[._]active$/, { one_of: { Y: 9, N: 1 } }],
  fake('(^|_)(product|item|article)\\.description$', 'commerce.productDescription'),
  [
    /[._](notes?|comments?|remarks?|body|message|details?|text|content|amendment)$/,
    {
      text: '{Spoke to|Wrote to|Heard from} {person.firstName}. {Nothing more is needed|To be followed up|Details confirmed}.',
    },
  ],
  fake('[._](description|summary|subject)$', 'company.catchPhrase'),
  fake('[._](ids?|code|sku|ref|reference|number|no|key)$', 'string.alphanumeric'),
];

const WHOLE: Guess[] = [
  [/_cents$/, { money: [5, 400], skew: 'low' }],
  [/[._](qty|quantity|count|units|guests|seats)(_|$)/, { range: [1, 5], skew: 'low' }],
  [/[._]year$/, { range: [1990, 2025] }],
  [/[._]age$/, { range: [18, 80] }],
  [/[._](rating|stars|priority|level)$/, { range: [1, 5] }],
  [/[._](active|enabled|is_\w+|has_\w+)$/, { one_of: { 1: 4, 0: 1 } }],
  [/[._](milliseconds|ms)$/, { range: [120_000, 420_000] }],
  [/[._](bytes|size)$/, { range: [1_000_000, 12_000_000] }],
  [/[._](days|duration)$/, { range: [1, 14] }],
  [/./, { range: [1, 100] }],
];

const FRACTIONS: Guess[] = [
  [/[._](discount|share|ratio)$/, { range: [0, 0.3], step: 0.05 }],
  [/[._]lat(itude)?$/, { range: [-60, 60], step: 0.0001 }],
  [/[._](lng|lon|longitude)$/, { range: [-180, 180], step: 0.0001 }],
  [/[._](salary|income|limit)$/, { money: [20_000, 120_000], step: 500, type: 'number' }],
  [/./, { money: [1, 200], skew: 'low', type: 'number' }],
];

const DAYS: Guess[] = [
  [/(pet|animal|dog|cat|horse)\.(\w+_)?(birth|dob|born)/, { days: [-5_000, -100], weekends: true }],
  [/[._](birth|dob|born)/, { days: [-25_000, -7_000], weekends: true }],
  [/[._](hired?|joined|founded|registered)(_|$)/, { days: [-3_000, -130] }],
  [/[._](due|expir\w+|deadline|until|required)(_|$)/, { days: [-5, 60] }],
];

/** The value that a column's name suggests. A date that has none follows its row's first. */
export function guessByName(type: SpecColumnType, place: string): ValueFields | undefined {
  const guesses = { string: TEXTS, integer: WHOLE, number: FRACTIONS, date: DAYS, timestamp: DAYS };
  if (type === 'any' || type === 'boolean') return undefined;
  return guesses[type].find(([pattern]) => pattern.test(place))?.[1];
}
