import { InputError } from '../errors';

export interface SignerOptions {
  /** The key vouches for certificates, and is not itself trusted to sign. */
  certAuthority: boolean;
  /** A pattern list. Without one, every namespace is allowed. */
  namespaces?: string[];
  /** Milliseconds since 1970. Both ends are inclusive. */
  validAfter?: number;
  validBefore?: number;
}

const OPTION = /^([\w-]+)(?:="((?:\\"|\\(?!")|[^"\\])*)")?(?:,(?!$)|$)/;
const TIME = /^(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?(Z|UTC)?$/i;

/** The options field of an `allowed_signers` line. One that is not understood voids the line. */
export function parseSignerOptions(text: string): SignerOptions {
  const options: SignerOptions = { certAuthority: false };
  const seen = new Set<string>();

  let rest = text;
  while (rest !== '') {
    const match = OPTION.exec(rest);
    if (!match) {
      throw new InputError(
        'The options cannot be read. Separate them by commas and quote each value, as in namespaces="waybill".',
      );
    }
    const [whole, written = '', value] = match;
    const name = written.toLowerCase();
    if (seen.has(name)) throw new InputError(`The option ${name} is given twice.`);
    seen.add(name);
    applyOption(options, name, value?.replaceAll('\\"', '"'));
    rest = rest.slice(whole.length);
  }

  const { validAfter = -Infinity, validBefore = Infinity } = options;
  if (validBefore <= validAfter) {
    throw new InputError('The valid-before time must be later than the valid-after time.');
  }
  return options;
}

function applyOption(options: SignerOptions, name: string, value: string | undefined): void {
  switch (name) {
    case 'cert-authority':
      if (value !== undefined) throw new InputError(`The option ${name} takes no value.`);
      options.certAuthority = true;
      break;
    case 'namespaces':
      if (value === undefined) throw new InputError(`The option ${name} needs a value.`);
      options.namespaces = value.split(',');
      break;
    case 'valid-after':
      options.validAfter = parseTime(name, value);
      break;
    case 'valid-before':
      options.validBefore = parseTime(name, value);
      break;
    default:
      throw new InputError(`The option ${name} is unknown.`);
  }
}

/** Always UTC. OpenSSH takes the machine's zone where there is no `Z`, so two machines could disagree. */
function parseTime(name: string, text = ''): number {
  const match = TIME.exec(text);
  if (match) {
    const [, year = '', month = '', day = '', hour = '00', minute = '00', second = '00'] = match;
    const time = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`);
    // OpenSSH refuses times up to the start of 1970, and the hour 24, which `Date` would take.
    if (time > 0 && hour !== '24') return time;
  }
  throw new InputError(`The option ${name} needs a time as YYYYMMDD or YYYYMMDDHHMM[SS], in UTC.`);
}
