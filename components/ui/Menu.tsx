import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { useRef, type ReactNode } from 'react';
import { Kbd } from './Badge';
import { Button } from './Button';
import styles from './Menu.module.css';

export interface MenuItem {
  title: string;
  icon: LucideIcon;
  /** The keyboard key that does the same. */
  hint?: string | undefined;
  run: () => void;
}

/** Further actions, behind one button. */
export function Menu({ label, items }: { label: string; items: readonly MenuItem[] }): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null);
  const chosen = useRef<MenuItem>(undefined);
  // An action runs once the focus is back on the button, so that its dialog returns it there.
  const runChosen = (event: Event): void => {
    event.preventDefault();
    trigger.current?.focus();
    chosen.current?.run();
    chosen.current = undefined;
  };
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button ref={trigger} icon={Ellipsis} label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className={styles.menu}
          align="end"
          sideOffset={6}
          collisionPadding={12}
          onCloseAutoFocus={runChosen}
          // Letters pick an item here, and are no commands.
          onKeyDown={(event) => event.stopPropagation()}
        >
          {items.map((item) => (
            <DropdownMenu.Item
              key={item.title}
              className={styles.item}
              onSelect={() => (chosen.current = item)}
            >
              <item.icon />
              <span className="grow">{item.title}</span>
              {item.hint !== undefined && (
                <span aria-hidden>
                  <Kbd>{item.hint}</Kbd>
                </span>
              )}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
