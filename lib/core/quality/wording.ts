import type { Task } from '../format/task';

const BLANK = '_';
const QUOTED = /"[^"\n]*"|“[^”\n]*”|(?<![\p{L}\p{N}])['‘]\p{L}[^'’\n]*['’](?![\p{L}\p{N}])/gu;
/** An address, or a word with a digit or an underscore in it. */
const CODED = /[\p{L}\p{N}#$€£][\p{L}\p{N}_#@.:/+-]*/gu;
const NUMBER_WORD =
  /\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)\b/gi;
const CAPITALISED = /\p{Lu}[\p{L}\p{M}'’-]*/gu;
/** What follows a name that opens a sentence: a surname, or what the person does. */
const AFTER_NAME =
  /^ (\p{Lu}|(ask(s|ed)|call(s|ed)|had|has|here|is|needs|requests|sa(ys|id)|want(s|ed)|was|would|wr(ites|ote))\b)/u;
const OPENERS = /^(It|This|That|There|What|Wh(o|en|ere|ich|y)|How|We|You|They)$/;

/** Before a digit it may be part of a number. */
const PUNCTUATION = /[.,;:!?'"‘’“”。、]+(?!\d)/g;

/** Without case, spacing and punctuation. */
export function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(PUNCTUATION, '')
    .replace(/[\s\p{Cf}]+/gu, '');
}

/** Gives an instruction of these tasks with a blank for each run of ids, names, numbers and quoted values. */
export function wordings(tasks: readonly Task[]): (task: Task) => string {
  const words = ordinaryWords(tasks);
  return ({ instruction }) => wordingOf(instruction, words);
}

/** Wordings that differ only in case, spacing and punctuation are one. */
export function wordsOnly(wording: string): string {
  return wording
    .toLowerCase()
    .replace(/[^\p{L}\p{M}_]+/gu, '')
    .replace(/_+/g, BLANK);
}

/** The words that some instruction writes in lower case, and that are therefore no names. */
function ordinaryWords(tasks: readonly Task[]): Set<string> {
  const words = new Set<string>();
  for (const { instruction } of tasks)
    for (const [word] of instruction.matchAll(/(?<![\p{L}\p{N}_.@-])\p{Ll}+(?![\p{L}\p{N}_@])/gu))
      words.add(word);
  return words;
}

function wordingOf(instruction: string, words: ReadonlySet<string>): string {
  const text = instruction
    .replace(QUOTED, (quoted) => (quoted.length > instruction.length / 2 ? quoted : BLANK))
    .replace(CODED, (word) =>
      /[\p{N}_@]/u.test(word) ? BLANK + (/[.:]$/.exec(word)?.[0] ?? '') : word,
    )
    .replace(NUMBER_WORD, BLANK);
  return text
    .replace(CAPITALISED, (word, at: number) => {
      const opensSentence = /(^|[.!?:\n]["“]?)\s*$/.test(text.slice(Math.max(0, at - 4), at));
      const isName = /['’]s$/.test(word) || AFTER_NAME.test(text.slice(at + word.length));
      const isWord =
        opensSentence && (!isName || OPENERS.test(word) || words.has(word.toLowerCase()));
      return isWord || /^I(['’]|$)/.test(word) ? word : BLANK;
    })
    .replace(/_(?:[\s,&]*_)+/g, BLANK)
    .replace(/\s+/g, ' ')
    .trim();
}
