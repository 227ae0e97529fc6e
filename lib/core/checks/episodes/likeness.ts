import { own, unique } from '../../collections';
import { isGeneratedId } from '../../engine/call/new-id';
import { momentText, parseMoment } from '../../format/dates';
import { decimalText, parseDecimal } from '../../format/decimals';
import { isJsonObject, type Json } from '../../format/json';
import { shown } from '../../format/shown';

/**
 * Compares what a log holds with what the engine gives. Two sound environments may spell a time
 * or a decimal differently, leave a null out, and make other ids with `newId`.
 */
export class Likeness {
  /** From each id that the recording's environment made to the engine's own. */
  readonly ids = new Map<string, string>();
  private readonly taken = new Set<string>();

  /** The first place where they differ, as `target.status "ready", where …`. */
  difference(recorded: Json | undefined, ours: Json | undefined, path: string): string | undefined {
    if (recorded === ours) return undefined;
    if (isJsonObject(recorded) && isJsonObject(ours)) {
      for (const name of unique([...Object.keys(ours), ...Object.keys(recorded)])) {
        const found = this.difference(own(recorded, name), own(ours, name), `${path}.${name}`);
        if (found !== undefined) return found;
      }
      return undefined;
    }
    if (Array.isArray(recorded) && Array.isArray(ours) && recorded.length === ours.length) {
      for (const [index, item] of recorded.entries()) {
        const found = this.difference(item, ours[index], `${path}[${index}]`);
        if (found !== undefined) return found;
      }
      return undefined;
    }
    if (this.isAlike(recorded ?? null, ours ?? null)) return undefined;
    return `${path} ${shown(recorded)}, where the contracts give ${shown(ours)}`;
  }

  /** A recorded call's arguments, with the engine's ids in place of the recording's. */
  translate(value: Json): Json {
    if (typeof value === 'string') return this.ids.get(value) ?? value;
    if (Array.isArray(value)) return value.map((item) => this.translate(item));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, this.translate(item)]),
    );
  }

  private isAlike(recorded: Json, ours: Json): boolean {
    if (Object.is(recorded, ours)) return true;
    if (typeof recorded === 'string' && typeof ours === 'string') {
      if (this.ids.has(recorded)) return this.ids.get(recorded) === ours;
      if (isGeneratedId(ours) && !this.taken.has(ours)) {
        this.ids.set(recorded, ours);
        this.taken.add(ours);
        return true;
      }
      const [first, second] = [parseMoment(recorded), parseMoment(ours)];
      if (first && second) return momentText(first) === momentText(second);
      // "007" and "7" are different texts, but "19.9" and "19.90" are one decimal.
      if (!recorded.includes('.') && !ours.includes('.')) return false;
    }
    const [first, second] = [parseDecimal(recorded), parseDecimal(ours)];
    return (
      first !== undefined && second !== undefined && decimalText(first) === decimalText(second)
    );
  }
}
