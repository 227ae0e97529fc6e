import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import styles from './Picker.module.css';

export interface PickerOption {
  id: string;
  label: string;
  detail?: string | undefined;
  pick: () => void;
}

interface PickerProps {
  /** Names the search field, and stands in it while it is empty. */
  label: string;
  search: string;
  onSearch: (search: string) => void;
  options: readonly PickerOption[];
  /** The options are not yet those of the search. */
  isSearching?: boolean;
  /** Stands under the options, such as why there are none. */
  note?: ReactNode;
}

/** A search field over a list, for the inside of a popover. The arrows move and Enter picks. */
export function Picker({
  label,
  search,
  onSearch,
  options,
  isSearching = false,
  note,
}: PickerProps): ReactNode {
  const [chosen, setChosen] = useState('');
  const current = options.find(({ id }) => id === chosen) ?? options[0];

  // Enter that comes before the answer waits for it, or it would pick from the list before.
  const [isWaiting, setWaiting] = useState(false);
  const pickFirst = useEffectEvent(() => {
    setWaiting(false);
    options[0]?.pick();
  });
  useEffect(() => {
    if (isWaiting && !isSearching) pickFirst();
  }, [isWaiting, isSearching]);

  return (
    <Command
      label={label}
      className={styles.picker}
      shouldFilter={false}
      vimBindings={false}
      value={isSearching ? '' : (current?.id ?? '')}
      onValueChange={(id) => isSearching || setChosen(id)}
    >
      <div className={styles.input}>
        <Search className="faint" />
        <Command.Input
          autoFocus
          value={search}
          placeholder={label}
          onValueChange={(text) => {
            setChosen('');
            onSearch(text);
          }}
          onKeyDown={(event) => {
            const mustWait = event.key === 'Enter' && isSearching;
            if (mustWait) event.preventDefault();
            setWaiting(mustWait);
          }}
        />
      </div>
      <Command.List className={styles.list} hidden={options.length === 0}>
        {options.map(({ id, label: name, detail, pick }) => (
          <Command.Item key={id} value={id} className={styles.item} onSelect={pick}>
            <span className="truncate">{name}</span>
            <span className="truncate grow faint">{detail}</span>
          </Command.Item>
        ))}
      </Command.List>
      <p className={styles.note} role="status">
        {note}
      </p>
    </Command>
  );
}
