import { DURATIONS_KEY } from '../../tables/parquet-durations';
import type { Source } from './sources';

/** A class for each kind of source. Only those that the release needs are written out. */
export const PYTHON_READERS: Record<Source['format'], string> = {
  parquet: `@dataclass
class Parquet(File):
    def count(self) -> int:
        return int(pa.parquet.ParquetFile(ROOT / self.path).metadata.num_rows)

    def read(self) -> pa.Table:
        file = pa.parquet.ParquetFile(ROOT / self.path)
        table = file.read()
        # A copy without its hidden columns keeps the unit of each duration here.
        stated = (file.metadata.metadata or {}).get(b"${DURATIONS_KEY}")
        if not stated:
            return table
        units = iter(stated.decode().split(","))
        return table.cast(pa.schema(self.timed(pa.struct(table.schema), units)))

    def timed(self, kind: pa.DataType, units: Iterator[str]) -> pa.DataType:
        if pa.types.is_struct(kind):
            return pa.struct([one.with_type(self.timed(one.type, units)) for one in kind])
        if pa.types.is_map(kind):
            return pa.map_(self.timed(kind.key_type, units), self.timed(kind.item_type, units))
        if pa.types.is_list(kind):
            return pa.list_(self.timed(kind.value_type, units))
        return pa.duration(unit) if (unit := next(units)) else kind`,

  csv: `@dataclass
class Csv(File):
    types: Types
    delimiter: str
    skip: int
    keeps_empty: bool

    def read(self) -> pa.Table:
        text = pa.csv.read_csv(
            ROOT / self.path,
            pa.csv.ReadOptions(skip_rows=self.skip, autogenerate_column_names=True),
            pa.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
            pa.csv.ConvertOptions(
                column_types={f"f{at}": pa.string() for at in range(len(self.types))},
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=not self.keeps_empty,
            ),
        )
        return text[1:].rename_columns(list(self.types)).cast(pa.schema(self.types))`,

  jsonl: `@dataclass
class Json(File):
    types: Types

    def entries(self) -> Iterator[Any]:
        opener: Any = gzip.open if self.path.endswith(".gz") else open
        with opener(ROOT / self.path, "rt", encoding="utf-8", newline="\\n") as text:
            is_array = text.read(4096).lstrip().startswith("[")
            text.seek(0)
            yield from json.load(text) if is_array else (json.loads(line) for line in text if line.strip())

    def count(self) -> int:
        return sum(1 for _ in self.entries())

    @staticmethod
    def joined(files: list[Any]) -> pa.Table:
        rows = [row | file.folders for file in files for row in file.entries()]
        types = {name: kind for file in files for name, kind in file.types.items()}
        types |= {name: pa.string() for file in files for name in file.folders if name not in types}
        return pa.table({name: column([row.get(name) for row in rows], kind) for name, kind in types.items()})`,

  rows: `@dataclass
class Rows(File):
    """Rows as Waybill read them, where Arrow would read their file differently."""

    types: Types
    text: str

    def entries(self) -> Iterator[Any]:
        return (json.loads(cell) for [cell] in json.loads(self.text))

    def read(self) -> pa.Table:
        rows = json.loads(self.text)
        columns = {}
        for at, (name, kind) in enumerate(self.types.items()):
            cells = [row[at] for row in rows]
            if kind is None:
                columns[name] = column([cell and json.loads(cell, strict=False) for cell in cells], None)
            else:
                columns[name] = pa.array(cells, pa.string()).cast(kind)
        return pa.table(columns)`,
};
