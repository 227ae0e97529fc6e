import { isJsonFile, isJsonLinesFile, sampleEntries } from '../files/entries';
import { otherFormatOf } from '../files/other-formats';
import { holdsRecords } from '../files/records';
import { baseName, type SourceFile } from '../files/source';
import { headOf, readText } from '../files/text';
import { isJsonObject } from '../format/json';
import { parseJson } from '../format/parse-json';
import { isCsvFile } from '../tables/load-csv';
import { isParquetFile } from '../tables/parquet-footer';

const LINES_COMPARED = 5;
const MAX_TITLE_LINES = 2;
/** No file of settings is larger. */
const MAX_SETTINGS_BYTES = 1024 * 1024;

const HIDDEN = /(^|\/)(\.|__pycache__\/|node_modules\/)/;
const PROSE_CODE_OR_MEDIA =
  /\.(md|markdown|rst|html?|pdf|docx?|odt|rtf|pptx?|png|jpe?g|gif|svg|webp|ico|mp[34]|wav|py[ci]?|ipynb|[cm]?[jt]sx?|css|sh|r|go|rs|java|lock|ini|cfg|sig|pub|pem|crc|cff)$/i;
const AMONG_TABLES = /(^|\/)(state|tables)\/(.+\/)?[^/]+\.(txt|dat|tab|psv|html?)$/i;
const DOCUMENT = /\.(rst|html?|pdf|docx?|odt|rtf)$/i;
/** Among tables these are common names of tables too, so what the file holds decides. */
const SETTINGS_OR_TABLE = /(^|\/)(state|tables)\/.*(config|settings|[-_]manifest)\.json$/i;
/** Files that describe or build a release, whatever they hold. */
const BOOKKEEPING = [
  /^(readme|licen[cs]e|notice|changelog|requirements)([-_.]\w+)?(\.txt)?$/i,
  /(^|[-_.])(config|settings|schemas?|lock|compose|manifest)\.(json|toml|ya?ml|sql)$/i,
  /^(metadata|release|datapackage|dataset_infos?|package|tsconfig|pyproject|environment|croissant|openapi)\.(json|toml|ya?ml)$/i,
  /^(splits?|split_tasks|audio_difficulty)\.json$/i,
  /^(waybill|manifest)\.[\w.]+\.json$|^_(success|(common_)?metadata)$/i,
];

/** For a file that nothing reads: whether it holds data, as against notes, code or settings. */
export async function holdsData(file: SourceFile): Promise<boolean> {
  const { path } = file;
  if (HIDDEN.test(path)) return false;
  if (isParquetFile(path) || isCsvFile(path)) return true;
  const format = otherFormatOf(path);
  const isBookkeeping =
    !SETTINGS_OR_TABLE.test(path) && BOOKKEEPING.some((pattern) => pattern.test(baseName(path)));
  if (isBookkeeping && format?.name !== 'a workbook') return false;
  if (format) return true;
  if (AMONG_TABLES.test(path) && file.size > 0) return true;
  if (PROSE_CODE_OR_MEDIA.test(path)) return isPolicyDocument(path);
  // Tasks name these, and they are read when a task is checked or graded.
  if (isJsonFile(path) && /^expected\//i.test(path)) return false;
  try {
    return await (isJsonFile(path) ? jsonHoldsData(file) : beginsLikeData(file));
  } catch {
    // An unreadable file counts as data, so that it is reported.
    return true;
  }
}

export function isPolicyDocument(path: string): boolean {
  return DOCUMENT.test(path) && /polic(y|ies)/i.test(path);
}

async function jsonHoldsData(file: SourceFile): Promise<boolean> {
  const [first] = await sampleEntries([file], 1);
  if (first && 'table' in first.value && 'row' in first.value) return false;
  // Its one line is a row, where one object in a `.json` file may be settings.
  if (first && isJsonLinesFile(file.path)) return true;
  const value = parseJson(await readText(file, MAX_SETTINGS_BYTES));
  if (Array.isArray(value)) return value.length > 0;
  return !(isJsonObject(value) && '$schema' in value) && holdsRecords(value);
}

/** Binary, JSON, or lines that each have the same number of one delimiter. */
async function beginsLikeData(file: SourceFile): Promise<boolean> {
  const head = await headOf(file);
  if (head.includes('\0') || /^\s*(\[\s*)?\{\s*"/.test(head)) return true;
  // Neither what is quoted nor a log's `10:00:00,123` has a delimiter.
  const bare = head.replace(/"[^"]*"|:\d\d,\d{3} /g, 'x');
  const lines = bare.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  // In prose, a comma has a space after it.
  return [/,(?! |$)/, /;(?! |$)/, /(?<!^)\t/, /\|/].some((delimiter) => {
    const counts = lines.map((line) => line.split(delimiter).length);
    const start = counts.findIndex((count) => count > 1);
    if (start < 0 || start > MAX_TITLE_LINES) return false;
    const [first, ...others] = counts.slice(start, start + LINES_COMPARED);
    return others.length > Math.sign(start) && others.every((count) => count === first);
  });
}
