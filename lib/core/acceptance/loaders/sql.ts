import { quoteText } from '../../sql/quote';
import { countSql, loadStatements } from './duckdb-reads';
import type { LoaderPlan } from './plan';
import { purposeOf } from './text';

const SHA_512_DIGITS = 128;

export function sqlLoader(plan: LoaderPlan): string {
  const parts = [
    `-- ${purposeOf(plan)}\n-- In the release's folder: duckdb -bail release.duckdb < load.sql`,
    digestCheck(plan),
    countCheck(plan),
    loadStatements(plan)
      .map((statement) => `${statement};`)
      .join('\n'),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function digestCheck({ digests }: LoaderPlan): string {
  const checkable = digests.filter(({ digest }) => digest.length !== SHA_512_DIGITS);
  if (checkable.length === 0) return '';
  const rows = checkable.map(({ path, digest }) => `  (${quoteText(path)}, '${digest}')`);
  const caveat =
    checkable.length < digests.length
      ? '-- DuckDB has no SHA-512, so those digests are not checked.\n'
      : '';
  return String.raw`${caveat}CREATE TEMP TABLE waybill_digests (path VARCHAR, digest VARCHAR);
INSERT INTO waybill_digests VALUES
${rows.join(',\n')};

SET VARIABLE waybill_files = (
  SELECT list('./' || regexp_replace(path, '[*?[]', '[\0]', 'g')) FROM waybill_digests
);
SELECT CASE WHEN count(*) = 0 THEN 'match'
  ELSE error('Missing, or without the stated digest: ' || string_agg(path, ', ')) END AS digests
FROM waybill_digests ANTI JOIN (
  SELECT substr(replace(filename, '\', '/'), 3) AS path,
    unnest([${hashesFor(checkable)}]) AS digest
  FROM read_blob(getvariable('waybill_files'))
) USING (path, digest);`;
}

function hashesFor(digests: LoaderPlan['digests']): string {
  const byDigits = { 32: 'md5', 40: 'sha1', 64: 'sha256' };
  return Object.entries(byDigits)
    .filter(([digits]) => digests.some(({ digest }) => digest.length === Number(digits)))
    .map(([, hash]) => `${hash}(content)`)
    .join(', ');
}

function countCheck({ counts }: LoaderPlan): string {
  if (counts.length === 0) return '';
  const inserts = counts.map(
    (count) =>
      `INSERT INTO waybill_counts SELECT ${quoteText(count.path)}, ${count.stated}, (${countSql(count)});`,
  );
  return `CREATE TEMP TABLE waybill_counts (path VARCHAR, stated BIGINT, found BIGINT);
${inserts.join('\n')}

SELECT CASE WHEN count(*) = 0 THEN 'match'
  ELSE error(string_agg(format('{} has {} rows, but the manifest states {}', path, found, stated), '; '))
  END AS counts
FROM waybill_counts WHERE found <> stated;`;
}
