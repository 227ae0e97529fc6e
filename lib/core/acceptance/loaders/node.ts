import { countSql, loadStatements } from './duckdb-reads';
import type { LoaderPlan } from './plan';
import { listed, literal, purposeOf } from './text';

const INDENT = '  ';

export function nodeLoader(plan: LoaderPlan): string {
  const digests = plan.digests.map(({ path, digest }) => `[${literal(path)}, "${digest}"]`);
  const counts = plan.counts.map(
    (count) => `[${literal(count.path)}, ${count.stated}, ${literal(countSql(count))}]`,
  );
  return `// ${purposeOf(plan)}
// npm install @duckdb/node-api && node load.mjs FOLDER
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";

const HASHES = { 32: "md5", 40: "sha1", 64: "sha256", 128: "sha512" };
const DIGESTS = ${listed('[]', digests, INDENT)};
const COUNTS = ${listed('[]', counts, INDENT)};
const TABLES = ${listed('[]', loadStatements(plan).map(literal), INDENT)};

process.chdir(process.argv[2] ?? ".");
export const db = await (await DuckDBInstance.create()).connect();

for (const [path, stated] of DIGESTS) {
  const hash = createHash(HASHES[stated.length]);
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  if (hash.digest("hex") !== stated) throw new Error(\`\${path} does not have the stated digest\`);
}
for (const [path, stated, query] of COUNTS) {
  const found = Number((await db.runAndReadAll(query)).getRows()[0][0]);
  if (found !== stated) throw new Error(\`\${path} has \${found} rows, but the manifest states \${stated}\`);
}
for (const statement of TABLES) await db.run(statement);

const loaded = await db.runAndReadAll("SELECT table_name, estimated_size FROM duckdb_tables() ORDER BY 1");
for (const [name, rows] of loaded.getRows()) console.log(\`\${name}: \${rows} rows\`);
`;
}
