import { METER } from './environment';
import type { Meter } from './meter';

/** The variables that the expressions of one call see, as CEL values. */
export class Scope {
  readonly variables = new Map<string, unknown>();

  constructor(readonly meter: Meter) {
    this.variables.set(METER, meter);
  }
}
