import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import type { Tone } from '@/components/ui/tone';
import { unique } from '@/lib/core/collections';
import type { Marks } from '@/lib/core/compare/nested-diff';
import { isJsonObject, type Json, type JsonObject } from '@/lib/core/format/json';
import { currencyOf } from '@/lib/core/format/money';
import { valueText } from '@/lib/core/format/values';
import { counted } from '@/lib/core/words';
import { Scalar, Special } from './Scalar';
import styles from './values.module.css';

const MEMBERS_SHOWN = 40;
const INLINE_LIST = 12;
/** A branch with more members than this starts closed. */
const OPEN_UP_TO = 16;
/** Beside a difference, more equal members than this are folded away. */
const SAME_SHOWN = 2;
/** A longer word, such as a digest, would push the other side out of view. */
const LONGEST_WORD = 40;
const MEASURED_CHARACTERS = 20_000;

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
  marks?: Marks | undefined;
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
export function JsonTree(props: JsonTreeProps): ReactNode {
  const { value, field = '', path = '', currency, renderLeaf, marks } = props;
  if (typeof value === 'object' && value !== null && isBranch(value))
    return <Members {...props} value={value} />;
  if (Array.isArray(value)) {
    if (value.length === 0) return <Special>empty list</Special>;
    return (
      <span className={styles.list}>
        {value.map((item, index) => {
          const Item = marks?.has(String(index)) ? 'mark' : 'span';
          return (
            <Item key={index}>
              <JsonTree value={item} field={field} path={`${path}[]`} renderLeaf={renderLeaf} />
            </Item>
          );
        })}
      </span>
    );
  }
  if (isJsonObject(value)) return <Special>no fields</Special>;
  const link =
    value === null || typeof value === 'boolean' ? undefined : renderLeaf?.({ value, field, path });
  return (
    <span
      className={`prose ${styles.leaf}`}
      data-words={currency === undefined ? wordsOf(value) : undefined}
    >
      {link ?? <Scalar value={value} currency={currency} />}
    </span>
  );
}

/** One side of a difference: what differs is marked, and no value breaks inside a word. */
export function MarkedTree({ tone, ...tree }: JsonTreeProps & { tone: Tone }): ReactNode {
  return (
    <div className={styles.side} data-tone={tone}>
      <JsonTree {...tree} />
    </div>
  );
}

function wordsOf(value: Json): 'one' | 'overlong' | undefined {
  const words = valueText(value).slice(0, MEASURED_CHARACTERS).split(/\s/);
  if (words.some((word) => word.length > LONGEST_WORD)) return 'overlong';
  return words.length === 1 ? 'one' : undefined;
}

function Members({
  value,
  field = '',
  path = '',
  renderLeaf,
  openLevels = 2,
  marks,
}: JsonTreeProps & { value: Json[] | JsonObject }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const members = new Map(Object.entries(value));
  const marked = [...(marks?.keys() ?? [])];
  const names = unique([...members.keys(), ...(Array.isArray(value) ? [] : marked)]);
  const differing = names.filter((name) => marks?.has(name));
  const same = differing.length > 0 ? names.length - differing.length : 0;
  return (
    <div className={styles.tree}>
      <Capped items={same > SAME_SHOWN && !showsAll ? differing : names} limit={MEMBERS_SHOWN}>
        {(shown) =>
          shown.map((name) => {
            const place = Array.isArray(value)
              ? { label: String(Number(name) + 1), field, path: `${path}[]` }
              : {
                  label: name,
                  field: name,
                  path: path ? `${path}.${name}` : name,
                  currency: currencyOf(name, value),
                };
            const within = marks?.get(name);
            // Beside a difference, only what leads to it starts open.
            const levels = differing.length > 0 ? Math.min(within?.size ?? 0, 1) : openLevels;
            return (
              <Member
                key={name}
                value={members.get(name)}
                renderLeaf={renderLeaf}
                openLevels={levels}
                marks={within}
                {...place}
              />
            );
          })
        }
      </Capped>
      {same > SAME_SHOWN && (
        <button
          type="button"
          className={styles.rest}
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          {showsAll ? 'Hide ' : 'Show '}
          {counted(same, Array.isArray(value) ? 'other item' : 'other field')}
        </button>
      )}
    </div>
  );
}

type MemberProps = Omit<JsonTreeProps, 'value'> & { label: string; value: Json | undefined };

/** A long name wraps after an underscore, and not in a word. */
function breakable(name: string): ReactNode[] {
  return name.split(/(?<=_)/).flatMap((part, at) => (at === 0 ? part : [<wbr key={at} />, part]));
}

function Member({ label, value, openLevels = 0, ...tree }: MemberProps): ReactNode {
  const { marks } = tree;
  const [isOpen, setOpen] = useState(
    openLevels > 0 && (marks !== undefined || Object.keys(value ?? {}).length <= OPEN_UP_TO),
  );
  const Name = marks?.size === 0 ? 'mark' : 'span';
  if (value === undefined || !isBranch(value)) {
    return (
      <div className={styles.member}>
        <span className={styles.name}>{breakable(label)}</span>
        <div>
          <Name>
            {value === undefined ? <Special>absent</Special> : <JsonTree {...tree} value={value} />}
          </Name>
        </div>
      </div>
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
        <Name className={styles.name}>{label}</Name>
        {!isOpen && <span className={`faint truncate ${styles.preview}`}>{preview(value)}</span>}
      </button>
      {isOpen && (
        <div className={styles.nested}>
          <JsonTree {...tree} value={value} openLevels={openLevels - 1} />
        </div>
      )}
    </div>
  );
}

/** Enough of a closed branch to tell it from its neighbours. */
function preview(value: Json): string {
  if (typeof value !== 'object' || value === null) return valueText(value);
  if (Array.isArray(value)) return counted(value.length, 'item');
  const scalars = Object.entries(value).filter(([, member]) => typeof member !== 'object');
  return (
    scalars
      .slice(0, 5)
      .map(([name, member]) => `${name}: ${valueText(member)}`)
      .join(' · ')
      .slice(0, 160) || counted(Object.keys(value).length, 'field')
  );
}
