/** The values of the `key=value` folders in a path, as Hive writes them. */
export function partitionsOf(path: string): Map<string, string | null> {
  const partitions = new Map<string, string | null>();
  for (const [, name = '', value = ''] of path.matchAll(/([^/=]+)=([^/]*)\//g)) {
    partitions.set(name, value === '__HIVE_DEFAULT_PARTITION__' ? null : unescapePath(value));
  }
  return partitions;
}

function unescapePath(value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    return value;
  }
}
