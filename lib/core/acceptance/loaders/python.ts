import type { TableFormat } from '../../format/spec';
import type { Column } from '../../tables/column';
import type { DataFile, LoadedTable, LoaderPlan } from './plan';
import { listed, literal, purposeOf } from './text';

const INDENT = '    ';
const ARROW_TYPES: Record<string, string> = {
  BIGINT: 'pa.int64()',
  BOOLEAN: 'pa.bool_()',
  DOUBLE: 'pa.float64()',
};

const IMPORTS: Record<TableFormat, string> = {
  parquet: 'import pyarrow.parquet\n',
  csv: 'import pyarrow.csv\n',
  jsonl: '',
};

/** Only those that the release needs are written out. */
const READERS: Record<TableFormat, string> = {
  parquet: `class Parquet(File):
    def count(self):
        return pa.parquet.ParquetFile(self.location).metadata.num_rows

    def read(self, types):
        return pa.parquet.ParquetFile(self.location).read()`,

  csv: `class Csv(File):
    def __init__(self, path, delimiter, skip):
        super().__init__(path)
        self.delimiter, self.skip = delimiter, skip

    def count(self):
        return self.read({}).num_rows

    def read(self, types):
        return pa.csv.read_csv(
            self.location,
            pa.csv.ReadOptions(skip_rows=self.skip),
            pa.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
            pa.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
        )`,

  jsonl: `class Json(File):
    def entries(self):
        opener = gzip.open if self.path.lower().endswith(".gz") else open
        with opener(self.location, "rt", encoding="utf-8-sig") as text:
            is_array = text.read(1024).lstrip().startswith("[")
            text.seek(0)
            yield from json.load(text) if is_array else (json.loads(line) for line in text if line.strip())

    def count(self):
        return sum(1 for _ in self.entries())

    def read(self, types):
        rows = list(self.entries())
        names = dict.fromkeys(name for row in [types, *rows] for name in row)
        return pa.table({name: self.column([row.get(name) for row in rows], types.get(name)) for name in names})

    @staticmethod
    def column(values, type):
        try:
            return pa.array(values, type)
        except (pa.ArrowException, OverflowError):  # Mixed values stay JSON.
            return pa.array([None if value is None else json.dumps(value) for value in values])`,
};

export function pythonLoader(plan: LoaderPlan): string {
  const files = [...plan.counts, ...plan.tables].flatMap((entry) => entry.files).concat(plan.tasks);
  const formats = (['parquet', 'csv', 'jsonl'] as const).filter((format) =>
    files.some((file) => file.format === format),
  );
  const digests = plan.digests.map(({ path, digest }) => `${literal(path)}: "${digest}"`);
  const counts = plan.counts.map((entry) => `(${filesOf(entry.files)}, ${entry.rows})`);
  return String.raw`# ${purposeOf(plan)}
# pip install pyarrow && python load.py FOLDER
import gzip, hashlib, json, re, sys
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
${formats.map((format) => IMPORTS[format]).join('')}
ROOT = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
HASHES = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


class File:
    def __init__(self, path):
        self.path, self.location = path, ROOT / path

    def table(self, types):
        table = self.read(types)
        for name, value in re.findall(r"([^/=]+)=([^/]*)/", self.path):  # key=value folders
            if name not in table.column_names:
                table = table.append_column(name, pa.repeat(unquote(value), table.num_rows))
        return table


${formats.map((format) => `${READERS[format]}\n\n\n`).join('')}DIGESTS = ${listed('{}', digests, INDENT)}
COUNTS = ${listed('[]', counts, INDENT)}
TABLES = ${listed('{}', plan.tables.map(tableEntry), INDENT)}
TASKS = ${filesOf(plan.tasks.filter(({ format }) => format === 'jsonl'))}

for path, stated in DIGESTS.items():
    digest = hashlib.new(HASHES[len(stated)])
    with open(ROOT / path, "rb") as content:
        while chunk := content.read(1 << 20):
            digest.update(chunk)
    if digest.hexdigest() != stated:
        sys.exit(f"{path} does not have the stated digest")

for files, stated in COUNTS:
    found = sum(file.count() for file in files)
    if found != stated:
        sys.exit(f"{files[0].path} has {found} rows, but the manifest states {stated}")

tables = {
    name: pa.concat_tables([file.table(types) for file in files], promote_options="permissive")
    for name, (files, types) in TABLES.items()
}
tasks = [task for file in TASKS for task in file.entries()]

for name, table in tables.items():
    print(f"{name}: {table.num_rows} rows")
print(f"tasks: {len(tasks)} rows")
`;
}

function filesOf(files: readonly DataFile[]): string {
  const readers = files.map(({ path, format, delimiter, skip }) => {
    if (format === 'csv') return `Csv(${literal(path)}, ${literal(delimiter)}, ${skip})`;
    return `${format === 'parquet' ? 'Parquet' : 'Json'}(${literal(path)})`;
  });
  return `[${readers.join(', ')}]`;
}

function tableEntry({ name, files, columns }: LoadedTable): string {
  const types = columns
    .filter(({ kind }) => kind !== 'json')
    .map((column) => `${literal(column.name)}: ${arrowType(column)}`);
  return `${literal(name)}: (${filesOf(files)}, {${types.join(', ')}})`;
}

function arrowType({ kind, type }: Column): string {
  if (kind === 'decimal') return type.replace('DECIMAL', 'pa.decimal128');
  return ARROW_TYPES[type] ?? 'pa.string()';
}
