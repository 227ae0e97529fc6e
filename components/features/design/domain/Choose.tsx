import { Plus, X } from 'lucide-react';
import { useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { controlAt } from '@/components/editor/form-places';
import {
  Button,
  ChoiceButton as PlainChoiceButton,
  type ButtonProps,
} from '@/components/ui/Button';
import { Popover } from '@/components/ui/Overlay';
import { Picker } from '@/components/ui/Picker';
import type { JsonPath } from '@/lib/core/format/json-tree';
import { searchable } from '@/lib/core/words';
import styles from './Domain.module.css';

const OPTIONS_SHOWN = 100;

export interface Option {
  label: string;
  detail?: string | undefined;
  /** It may give the part of the form that then takes the focus. */
  pick: (() => JsonPath | undefined) | (() => void);
}

interface ChooseProps {
  label: string;
  trigger: ReactNode;
  /** Asked only while the list is open. */
  options: () => readonly Option[];
  /** What can be made of a text that is typed. */
  typed?: ((text: string) => readonly Option[]) | undefined;
  /** Whether what is typed comes before the options that only contain it. */
  prefersTyped?: (text: string) => boolean;
}

export function Choose({ label, trigger, options, typed, prefersTyped }: ChooseProps): ReactNode {
  const [search, setSearch] = useState<string>();
  const next = useRef<JsonPath>(undefined);
  const text = search?.trim() ?? '';
  const found = (search === undefined ? [] : options()).filter((option) =>
    searchable(`${option.label} ${option.detail ?? ''}`).includes(searchable(text)),
  );
  const exact = found.filter((option) => option.label === text);
  const near = found.filter((option) => option.label !== text).slice(0, OPTIONS_SHOWN);
  const made = text === '' || exact.length > 0 ? [] : (typed?.(text) ?? []);
  const shown = [...exact, ...(prefersTyped?.(text) ? [...made, ...near] : [...near, ...made])];
  const hint = typed ? 'Or type one of your own.' : undefined;
  return (
    <Popover
      label={label}
      trigger={trigger}
      open={search !== undefined}
      onOpenChange={(isOpen) => {
        next.current = undefined;
        setSearch(isOpen ? '' : undefined);
      }}
      focusAfter={() => (next.current ? controlAt(next.current) : null)}
    >
      <Picker
        label={label}
        search={search ?? ''}
        onSearch={setSearch}
        options={shown.map((option, index) => ({
          ...option,
          id: String(index),
          pick() {
            setSearch(undefined);
            next.current = option.pick() ?? undefined;
          },
        }))}
        note={shown.length > 0 ? text === '' && hint : typed ? 'Type a name.' : 'None fits.'}
      />
    </Popover>
  );
}

export function ChoiceButton(props: ComponentProps<'button'>): ReactNode {
  return <PlainChoiceButton className={styles.choice} data-next {...props} />;
}

export function AddButton(props: ButtonProps): ReactNode {
  return <Button variant="quiet" icon={Plus} className={styles.add} {...props} />;
}

export function RemoveButton({ what, onClick }: { what: string; onClick: () => void }): ReactNode {
  return (
    <Button
      variant="quiet"
      icon={X}
      className={styles.aside}
      label={`Remove ${what}`}
      onClick={onClick}
    />
  );
}
