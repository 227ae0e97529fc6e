import { readFile } from 'node:fs/promises';
import { InputError, messageOf } from '../core/errors';
import { memoryFile } from '../core/files/source';
import { readText } from '../core/files/text';
import { explainSystemError } from './system-error';

/** Reads a text file named on the command line. Whatever goes wrong, the message names the file. */
export async function readUserFile<T>(
  path: string,
  parse: (text: string) => T | Promise<T>,
): Promise<T> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new InputError(`Cannot read ${path}: ${explainSystemError(error)}.`);
  });
  try {
    return await parse(await readText(memoryFile(path, new Uint8Array(bytes))));
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}`, { cause: error });
  }
}
