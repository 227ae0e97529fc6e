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
    (batch) => new RecordBatch(schema, widenData<Struct>(batch.data)),
  );
  return tableToIPC(new Table(schema, batches), 'stream');
}

function isHalf(type: DataType): boolean {
  return DataType.isFloat(type) && type.precision === Precision.HALF;
}

function widenField(field: Field<DataType>): Field<DataType> {
  return field.clone({ type: widenType(field.type) });
}

function widenType(type: DataType): DataType {
  if (isHalf(type)) return new Float32();
  if (DataType.isStruct(type)) return new Struct(type.children.map(widenField));
  if (!DataType.isList(type) && !DataType.isMap(type)) return type;
  const [member] = type.children as [Field<DataType>];
  return DataType.isList(type)
    ? new List(widenField(member))
    : new Map_(widenField(member) as never);
}

function widenData<T extends DataType>(data: Data): Data<T> {
  const { type, offset, length, nullCount, nullBitmap, children } = data;
  const values: unknown = isHalf(type)
    ? Float32Array.from(data.values as Uint16Array, (half) => util.uint16ToFloat64(half))
    : data.values;
  const buffers = [data.valueOffsets, values, nullBitmap] as unknown as Data<T>['buffers'];
  return new Data<T>(
    widenType(type) as T,
    offset,
    length,
    nullCount,
    buffers,
    children.map(widenData),
  );
}
