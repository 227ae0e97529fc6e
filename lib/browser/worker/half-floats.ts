import {
  Data,
  DataType,
  Float32,
  List,
  Map_,
  Precision,
  RecordBatch,
  Schema,
  Struct,
  Table,
  tableFromIPC,
  tableToIPC,
  util,
  type Field,
} from 'apache-arrow';

/** The same Arrow stream with each FLOAT16 as a FLOAT, at any depth. DuckDB has no such type. */
export function widenHalfFloats(stream: Uint8Array): Uint8Array {
  const table = tableFromIPC(stream);
  const schema = new Schema(table.schema.fields.map(widenField));
  const batches = table.batches.map(
    (batch) => new RecordBatch(schema, widenData(batch.data) as Data<Struct>),
  );
  return tableToIPC(new Table(schema, batches), 'stream');
}

function isHalf(type: DataType): boolean {
  return DataType.isFloat(type) && type.precision === Precision.HALF;
}

function widenField(field: Field<DataType>): Field {
  return field.clone({ type: widenType(field.type) });
}

function widenType(type: DataType): DataType {
  if (isHalf(type)) return new Float32();
  if (DataType.isStruct(type)) return new Struct(type.children.map(widenField));
  if (DataType.isList(type)) return new List(widenField(type.valueField));
  const [entries] = DataType.isMap(type) ? type.children : [];
  return entries ? new Map_(widenField(entries)) : type;
}

function widenData(data: Data): Data {
  const { type, offset, length, nullCount, valueOffsets, nullBitmap, children } = data;
  const values: unknown = isHalf(type)
    ? Float32Array.from(data.values as Uint16Array, util.uint16ToFloat64)
    : data.values;
  const buffers = [valueOffsets, values, nullBitmap] as unknown as Data['buffers'];
  return new Data(widenType(type), offset, length, nullCount, buffers, children.map(widenData));
}
