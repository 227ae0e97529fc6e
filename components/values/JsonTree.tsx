import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import { isJsonObject, type Json } from '@/lib/core/format/json';
import { currencyOf } from '@/lib/core/format/money';
import { valueText } from '@/lib/core/format/values';
import { counted } from '@/lib/core/words';
import { Scalar, Special } from './Scalar';
import styles from './values.module.css';

const MEMBERS_SHOWN = 40;
const INLINE_LIST = 12;
/** A branch with more members than this starts closed. */
const OPEN_UP_TO = 16;

export interface Leaf {
  value: string | number | bigint;
  /** The member that holds it. */
  field: string;
  /** As a link would name it: `items[].product_id`. */
  path: string;
}

/** Returns a link for a value that is an id, and nothing for any other. */
export type RenderLeaf = (leaf: Leaf) => ReactNode;

interface JsonTreeProps {
  value: Json;
  field?: string;
  path?: string;
  currency?: string | undefined;
  renderLeaf?: RenderLeaf | undefined;
  /** How many levels of branches start open. */
  openLevels?: number;
}

/** Whether a value needs rows of its own. A short list of plain values does not. */
export function isBranch(value: Json): boolean {
  if (Array.isArray(value))
    return (
      value.length > INLINE_LIST || value.some((item) => typeof item === 'object' && item !== null)
    );
  return isJsonObject(value) && Object.keys(value).length > 0;
}

/** A nested value as labelled rows that fold, in place of brackets and quotes. */
export function JsonTree({
  value,
  field = '',
  path = '',
  currency,
  renderLeaf,
  openLevels = 2,
}: JsonTreeProps): ReactNode {
  if (typeof value === 'object' && value !== null && isBranch(value)) {
    return (
      <div className={styles.tree}>
        <Capped items={Object.entries(value)} limit={MEMBERS_SHOWN}>
          {(members) =>
            members.map(([name, member]) => {
              const place = Array.isArray(value)
                ? { label: String(Number(name) + 1), field, path: `${path}[]` }
                : {
                    label: name,
                    field: name,
                    path: path ? `${path}.${name}` : name,
                    currency: currencyOf(name, value),
                  };
              return (
                <Member
                  key={name}
                  value={member}
                  renderLeaf={renderLeaf}
                  openLevels={openLevels}
                  {...place}
                />
              );
            })
          }
        </Capped>
      </div>
    );
  }
  if (Array.isArray(value)) {
    if (value.length === 0) return <Special>empty list</Special>;
    return (
      <span className={styles.list}>
        {value.map((item, index) => (
          <span key={index}>
            <JsonTree value={item} field={field} path={`${path}[]`} renderLeaf={renderLeaf} />
          </span>
        ))}
      </span>
    );
  }
  if (isJsonObject(value)) return <Special>no fields</Special>;
  const link =
    value === null || typeof value === 'boolean' ? undefined : renderLeaf?.({ value, field, path });
  return <span className="prose">{link ?? <Scalar value={value} currency={currency} />}</span>;
}

function Member({ label, openLevels = 0, ...tree }: JsonTreeProps & { label: string }): ReactNode {
  const { value } = tree;
  const [isOpen, setOpen] = useState(
    openLevels > 0 && Object.keys(value ?? {}).length <= OPEN_UP_TO,
  );
  if (!isBranch(value)) {
    return (
      <>
        <span className={styles.name}>{label}</span>
        <div>
          <JsonTree {...tree} />
        </div>
      </>
    );
  }
  return (
    <div className={styles.branch}>
      <button
        type="button"
        className={styles.fold}
        aria-expanded={isOpen}
        data-repeats=""
        onClick={() => setOpen(!isOpen)}
      >
        <ChevronRight />
        <span className={styles.name}>{label}</span>
        {!isOpen && <span className="faint truncate">{glimpse(value)}</span>}
      </button>
      {isOpen && (
        <div className={styles.nested}>
          <JsonTree {...tree} openLevels={openLevels - 1} />
        </div>
      )}
    </div>
  );
}

/** Enough of a closed branch to tell it from its neighbours. */
function glimpse(value: Json): string {
  if (typeof value !== 'object' || value === null) return valueText(value);
  if (Array.isArray(value)) return counted(value.length, 'item');
  const scalars = Object.values(value).filter((member) => typeof member !== 'object');
  return (
    scalars.slice(0, 5).map(valueText).join(' · ').slice(0, 160) ||
    counted(Object.keys(value).length, 'field')
  );
}
