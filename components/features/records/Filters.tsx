import { ListFilter, X } from 'lucide-react';
import { startTransition, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Input, Select } from '@/components/ui/Field';
import { Popover } from '@/components/ui/Overlay';
import { Scalar } from '@/components/values/Scalar';
import { amountText } from '@/lib/core/records/amounts';
import type { Filter, FilterOperator } from '@/lib/core/records/table-view';
import type { Column } from '@/lib/core/tables/column';
import styles from './Records.module.css';

const OPERATOR_WORDS: Record<FilterOperator, string> = {
  is: 'is',
  'is-not': 'is not',
  contains: 'contains',
  'at-least': 'is at least',
  'at-most': 'is at most',
  between: 'is from',
  null: 'is null',
  'not-null': 'is not null',
  'links-to': 'links to',
  orphan: 'points at no row',
  'repeated-key': 'is repeated or null',
  'bad-date': 'is not an ISO date',
  'not-integer': 'is not an integer',
};
const OFFERED: FilterOperator[] = [
  'is',
  'is-not',
  'contains',
  'at-least',
  'at-most',
  'null',
  'not-null',
];

/** For each column that is shown as money, the currencies of its rows. */
type Currencies = ReadonlyMap<string, string[]> | undefined;

function amountHint(codes: readonly string[]): string {
  return codes.length === 1 ? `Amount in ${codes.join()}` : 'Amount, in each row’s currency';
}

export function FilterForm({
  columns,
  currencies,
  onAdd,
}: {
  columns: Column[];
  currencies: Currencies;
  onAdd: (filter: Filter) => void;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [column, setColumn] = useState(columns[0]?.name ?? '');
  const [operator, setOperator] = useState<FilterOperator>('is');
  const [value, setValue] = useState('');
  const codes = currencies?.get(column);
  const takesValue = operator !== 'null' && operator !== 'not-null';
  // "is" with nothing typed finds the empty text.
  const lacksValue = takesValue && !operator.startsWith('is') && value === '';
  return (
    <Popover
      label="Add a filter"
      open={isOpen}
      onOpenChange={setOpen}
      trigger={<Button icon={ListFilter}>Filter</Button>}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          onAdd(takesValue ? { column, operator, value } : { column, operator });
          // Closing takes as long as the query, which need not wait for it.
          startTransition(() => {
            setValue('');
            setOpen(false);
          });
        }}
      >
        <Select
          label="Column"
          value={column}
          choices={columns.map(({ name }) => name)}
          onChange={setColumn}
        />
        <Select
          label="Condition"
          value={operator}
          choices={OFFERED.map((name) => ({ value: name, label: OPERATOR_WORDS[name] }))}
          onChange={setOperator}
        />
        {takesValue && (
          <Input
            aria-label="Value"
            placeholder={codes ? amountHint(codes) : 'Value'}
            value={value}
            onChange={({ target }) => setValue(target.value)}
          />
        )}
        <Button type="submit" variant="primary" disabled={lacksValue}>
          Add filter
        </Button>
      </form>
    </Popover>
  );
}

export function FilterChips({
  filters,
  currencies,
  onChange,
}: {
  filters: Filter[];
  currencies: Currencies;
  onChange: (filters: Filter[]) => void;
}): ReactNode {
  const shown = ({ column, operator }: Filter, text: string): string => {
    const codes = currencies?.get(column);
    return codes && operator !== 'contains' ? amountText(text, codes) : text;
  };
  return filters.map((filter, index) => (
    <span key={index} className={styles.chip}>
      <span className="truncate">
        {filter.column} <span className="faint">{OPERATOR_WORDS[filter.operator]}</span>{' '}
        {filter.value !== undefined && <Scalar value={shown(filter, filter.value)} />}
        {filter.to !== undefined && (
          <>
            <span className="faint"> to</span> {shown(filter, filter.to)}
          </>
        )}
      </span>
      <button
        type="button"
        aria-label={`Remove the filter on ${filter.column}`}
        onClick={() => onChange(filters.toSpliced(index, 1))}
      >
        <X />
      </button>
    </span>
  ));
}
