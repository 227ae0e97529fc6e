import { unique } from '../../collections';
import { quoteLongNumbers } from '../../format/long-numbers';
import type { LoaderPlan } from './plan';
import { PYTHON_READERS } from './python-readers';
import type { Source, TypedName } from './sources';
import { listed, literal, purposeOf } from './text';

const INDENT = '    ';
const ARROW_TYPES: Record<string, string> = {
  BIGINT: 'pa.int64()',
  BOOLEAN: 'pa.bool_()',
  DOUBLE: 'pa.float64()',
};

export function pythonLoader(plan: LoaderPlan): string {
  const formats = unique(
    [
      ...plan.tables.flatMap((one) => one.sources),
      ...plan.counts.flatMap((one) => one.files),
      ...plan.tasks,
    ].map(({ format }) => format),
  ).sort();
  const modules = formats.filter((format) => format === 'csv' || format === 'parquet');
  const digests = plan.digests.map(({ path, digest }) => `(${literal(path)}, "${digest}")`);
  const counts = plan.counts.map(
    ({ path, stated, known, files }) =>
      `(${literal(path)}, ${stated}, ${known}, ${readersOf(files)})`,
  );
  const tables = plan.tables.map(({ name, sources }) => `${literal(name)}: ${readersOf(sources)}`);
  return String.raw`# ${purposeOf(plan)}
# pip install pyarrow && python load.py FOLDER
from __future__ import annotations

${formats.includes('jsonl') ? 'import gzip\n' : ''}import hashlib
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
${modules.map((name) => `import pyarrow.${name}\n`).join('')}
ROOT = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
HASHES = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}
Types = dict[str, Any]  # By column. None is for nested or mixed values.


def column(values: list[Any], kind: pa.DataType | None) -> pa.Array:
    if kind is not None:
        return pa.array(values, kind)
    try:
        if len({type(value) for value in values if value is not None}) <= 1:
            return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError):
        pass  # Mixed values stay JSON.
    return pa.array([None if value is None else json.dumps(value) for value in values], pa.string())


@dataclass
class File:
    path: str
    folders: dict[str, str | None]  # From key=value in its path.

    def read(self) -> pa.Table:
        raise NotImplementedError

    def entries(self) -> Iterator[Any]:
        raise NotImplementedError

    def count(self) -> int:
        return len(self.read())

    def table(self) -> pa.Table:
        table = self.read()
        for name, value in self.folders.items():
            table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
        return table

    @staticmethod
    def joined(files: list[Any]) -> pa.Table:
        return pa.concat_tables([file.table() for file in files], promote_options="permissive")


${formats.map((format) => `${PYTHON_READERS[format]}\n\n\n`).join('')}DIGESTS: list[tuple[str, str]] = ${listed('[]', digests, INDENT)}
# The rows that the manifest states, those that Waybill counted, and the files that hold the rest.
COUNTS: list[tuple[str, int, int, list[File]]] = ${listed('[]', counts, INDENT)}
TABLES: dict[str, list[File]] = ${listed('{}', tables, INDENT)}
TASKS: list[File] = ${readersOf(plan.tasks)}

for path, expected in DIGESTS:
    digest = hashlib.new(HASHES[len(expected)])
    with open(ROOT / path, "rb") as content:
        while chunk := content.read(1 << 20):
            digest.update(chunk)
    if digest.hexdigest() != expected:
        sys.exit(f"{path} does not have the stated digest")

for path, stated, known, files in COUNTS:
    found = known + sum(file.count() for file in files)
    if found != stated:
        sys.exit(f"{path} has {found} rows, but the manifest states {stated}")

tables = {name: files[0].joined(files) for name, files in TABLES.items()}
tasks = [task for file in TASKS for task in file.entries()]

for name, table in tables.items():
    print(f"{name}: {table.num_rows} rows")
print(f"tasks: {len(tasks)} rows")
`;
}

function readersOf(sources: readonly Source[]): string {
  return `[${sources.map(readerOf).join(', ')}]`;
}

function readerOf(source: Source): string {
  if (source.format === 'rows') {
    // Python would round a nested long decimal, so its column stays JSON text.
    const columns = source.columns.map((column, at) => {
      const isLong =
        column.kind === 'json' &&
        source.rows.map((row) => row[at] ?? '').some((cell) => quoteLongNumbers(cell) !== cell);
      return isLong ? { ...column, kind: 'text' as const } : column;
    });
    return `Rows("", {}, ${typesOf(columns)}, ${literal(JSON.stringify(source.rows))})`;
  }
  const folders = source.folders.map(
    ([name, value]) => `${literal(name)}: ${value === null ? 'None' : literal(value)}`,
  );
  const place = `${literal(source.path)}, {${folders.join(', ')}}`;
  if (source.format === 'parquet') return `Parquet(${place})`;
  if (source.format === 'jsonl') return `Json(${place}, ${typesOf(source.columns)})`;
  const { columns, delimiter, skip, keepsEmpty } = source;
  return `Csv(${place}, ${typesOf(columns)}, ${literal(delimiter)}, ${skip}, ${keepsEmpty ? 'True' : 'False'})`;
}

function typesOf(columns: readonly TypedName[]): string {
  return `{${columns.map((column) => `${literal(column.name)}: ${arrowType(column)}`).join(', ')}}`;
}

function arrowType({ kind, type }: TypedName): string {
  if (kind === 'json') return 'None';
  if (kind === 'decimal') return type.replace('DECIMAL', 'pa.decimal128').replace(',', ', ');
  return ARROW_TYPES[type] ?? 'pa.string()';
}
