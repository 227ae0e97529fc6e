import { slipsOf } from '../format/slips';
import { observe, sentence, type Note, type Site } from './notes';

/** The slips that were noted on a task, tool or handoff note as it was read. */
export function slipNotes(value: object, site: Site): Note[] {
  return slipsOf(value).map(({ message }) => observe('field.unknown', site, sentence(message)));
}
