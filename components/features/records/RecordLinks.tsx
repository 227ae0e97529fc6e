import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { IdLink, RecordLink, ViewLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Card, Section } from '@/components/ui/Page';
import { own } from '@/lib/core/collections';
import { isJsonObject, type JsonObject } from '@/lib/core/format/json';
import { keyColumns, type TableSpec } from '@/lib/core/format/manifest';
import { currencyOf, formatMoney } from '@/lib/core/format/money';
import { valueText } from '@/lib/core/format/values';
import type { RecordAddress } from '@/lib/core/records/record';
import { keyOfRow } from '@/lib/core/tables/rows';
import { counted } from '@/lib/core/words';
import { useSummary } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { tableView } from '@/lib/state/views';
import styles from './Records.module.css';

const VALUES_SHOWN = 4;
const TELLING = /(^|_)(name|title|label|subject|status|state|kind|type|email)$/;

/** A few of a row's values, enough to recognise it by. */
function describeRow(row: JsonObject, spec: TableSpec | undefined): string {
  const plumbing = [
    ...keyColumns(spec),
    ...Object.keys(spec?.links ?? {}),
    spec?.version,
    'currency',
  ];
  return Object.entries(row)
    .filter(([name]) => !plumbing.includes(name))
    .sort(([left], [right]) => Number(TELLING.test(right)) - Number(TELLING.test(left)))
    .flatMap(([name, value]) => {
      if (isJsonObject(value) && TELLING.test(name))
        return [Object.values(value).map(valueText).join(' ')];
      if (typeof value === 'object' || value === '') return [];
      if (typeof value === 'string') return [value];
      return [formatMoney(value, currencyOf(name, row)) ?? `${name} ${valueText(value)}`];
    })
    .slice(0, VALUES_SHOWN)
    .join(' · ');
}

function Related({ link, children }: { link: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className={styles.related}>
      {link}
      <span className="truncate soft grow">{children}</span>
    </li>
  );
}

export function OutgoingLinks({ address }: { address: RecordAddress }): ReactNode {
  const { mapping } = useSummary();
  return (
    <Answered answer={useAnswer('outgoingLinks', address)}>
      {(links) =>
        links.length > 0 && (
          <Section title="Points to">
            {links.map(({ path, table, targets, total }) => (
              <Card
                key={path}
                head={
                  <>
                    <strong>
                      <IdLink kind="table" id={table} />
                    </strong>
                    <span className="faint grow">by {path}</span>
                    {total > targets.length && (
                      <span className="faint">
                        the first {targets.length} of {total}
                      </span>
                    )}
                  </>
                }
              >
                <ul>
                  {targets.map(({ key, row }) => (
                    <Related key={key} link={<RecordLink record={{ table, key }} />}>
                      {row ? (
                        describeRow(row, own(mapping.tables, table))
                      ) : (
                        <Badge tone="danger">no such row</Badge>
                      )}
                    </Related>
                  ))}
                </ul>
              </Card>
            ))}
          </Section>
        )
      }
    </Answered>
  );
}

export function IncomingLinks({ address }: { address: RecordAddress }): ReactNode {
  return (
    <Answered answer={useAnswer('incomingLinks', address)}>
      {(links) =>
        links.length > 0 && (
          <Section title="Pointed to by">
            {links.map(({ path, shape, rows, total, filter }) => (
              <Card
                key={`${shape.name}.${path}`}
                head={
                  <>
                    <strong>
                      <IdLink kind="table" id={shape.name} />
                    </strong>
                    <span className="faint grow">by {path}</span>
                    {total === 0 ? (
                      <span className="faint">no rows</span>
                    ) : (
                      <ViewLink
                        view={tableView(shape.name, address.snapshot, [filter])}
                        title="Show them in the grid"
                      >
                        {total > rows.length
                          ? `All ${counted(total, 'row')}`
                          : counted(total, 'row')}
                      </ViewLink>
                    )}
                  </>
                }
              >
                {total > 0 && (
                  <ul>
                    {rows.map((row, index) => {
                      const key = keyOfRow(shape.key, row);
                      return (
                        <Related
                          key={index}
                          link={
                            key !== undefined && <RecordLink record={{ table: shape.name, key }} />
                          }
                        >
                          {describeRow(row, shape.spec)}
                        </Related>
                      );
                    })}
                  </ul>
                )}
              </Card>
            ))}
          </Section>
        )
      }
    </Answered>
  );
}
