import { isScalar, isSeq, parseDocument, stringify, type Scalar } from 'yaml';
import { baseName } from '../files/source';
import { frontMatterOf, parsePolicy, type Policy } from '../format/policy';

export type PolicyFile = Pick<Policy, 'path' | 'text'>;

const EXTENSION = /\.(md|markdown|txt)$/i;

/**
 * A policy under new ids: its own and those that it overrides. A file that is named for the id
 * moves with it. All other text stays as it is.
 */
export function renamedPolicy(file: PolicyFile, ids: ReadonlyMap<string, string>): PolicyFile {
  const { id } = parsePolicy(file.path, file.text);
  const to = ids.get(id);
  const stem = baseName(file.path).replace(EXTENSION, '');
  const moves = to !== undefined && stem.normalize('NFC') === id;
  return {
    path: moves ? besidePolicy(file.path, to) : file.path,
    text: withIds(file.text, ['id', 'overrides'], ids),
  };
}

/** A policy's text under another id. What it overrides stays. */
export function withPolicyId({ id, text }: Policy, to: string): string {
  return withIds(text, ['id'], new Map([[id, to]]));
}

/** The path for the policy `id` in the folder of another, and with its extension. */
export function besidePolicy(path: string, id: string): string {
  return path.slice(0, -baseName(path).length) + id + (EXTENSION.exec(path)?.[0] ?? '');
}

/** A YAML scalar that reads back as this very text, in a list too. */
export function yamlText(text: string): string {
  const isPlain = /^[\w.-]+$/.test(text) && stringify(text) === `${text}\n`;
  return isPlain ? text : JSON.stringify(text);
}

function withIds(text: string, fields: string[], ids: ReadonlyMap<string, string>): string {
  const front = frontMatterOf(text);
  if (!front) return text;
  const { yaml, start: offset } = front;
  const document = parseDocument(yaml, { intAsBigInt: true });
  const scalars = fields
    .map((field): unknown => document.get(field, true))
    .flatMap((node) => (isSeq(node) ? node.items : [node]))
    .filter((node) => isScalar(node))
    .sort((left, right) => (right.range?.[0] ?? 0) - (left.range?.[0] ?? 0));

  let result = text;
  for (const scalar of scalars) {
    const to = ids.get(String(scalar.value));
    if (to === undefined || !scalar.range) continue;
    const [start, end] = scalar.range;
    result = result.slice(0, offset + start) + writtenLike(scalar, to) + result.slice(offset + end);
  }
  return result;
}

function writtenLike({ type, value }: Scalar, id: string): string {
  if (type === 'QUOTE_DOUBLE') return JSON.stringify(id);
  if (type === 'QUOTE_SINGLE') return `'${id.replaceAll("'", "''")}'`;
  if (typeof value === 'bigint' && /^[1-9]\d*$/.test(id)) return id;
  return yamlText(id) + (type === 'PLAIN' ? '' : '\n');
}
