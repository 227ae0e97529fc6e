import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as RadixDialog, Popover as RadixPopover } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { Button, type ButtonProps } from './Button';
import { recoverFocus } from './keep-focus';
import styles from './Overlay.module.css';

interface PopoverProps {
  trigger: ReactNode;
  label: string;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  /** What takes the focus once it has closed, in place of the trigger. */
  focusAfter?: () => HTMLElement | null;
  children: ReactNode;
}

export function Popover({
  trigger,
  label,
  focusAfter,
  children,
  ...state
}: PopoverProps): ReactNode {
  return (
    <RadixPopover.Root {...state}>
      <RadixPopover.Trigger asChild>{trigger}</RadixPopover.Trigger>
      <RadixPopover.Portal>
        <RadixPopover.Content
          className={styles.popover}
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={12}
          onCloseAutoFocus={(event) => {
            const next = focusAfter?.();
            if (next) event.preventDefault();
            next?.focus();
          }}
        >
          {children}
        </RadixPopover.Content>
      </RadixPopover.Portal>
    </RadixPopover.Root>
  );
}

interface DialogProps {
  title: string;
  /** The content brings its own heading and padding. */
  bare?: boolean;
  wide?: boolean;
  onClose: () => void;
  actions?: ReactNode;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, bare, wide, onClose, actions, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement);
  const giveBackFocus = (): void => {
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    // The opener may have gone with the action, or with an earlier dialog.
    recoverFocus();
  };
  return (
    <RadixDialog.Root open onOpenChange={onClose}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className={styles.backdrop} data-backdrop onClick={onClose} />
        <RadixDialog.Content
          className={clsx(styles.dialog, wide && styles.wide)}
          aria-describedby={undefined}
          onCloseAutoFocus={giveBackFocus}
          // The backdrop closes it on a click: a mere press may be the second half of a double click.
          onPointerDownOutside={(event) => event.preventDefault()}
          // In an editor, Escape closes its suggestions or its search.
          onEscapeKeyDown={(event) =>
            event.target instanceof Element &&
            event.target.closest('.monaco-editor') &&
            event.preventDefault()
          }
        >
          <RadixDialog.Title className={bare ? 'visually-hidden' : styles.title}>
            {title}
          </RadixDialog.Title>
          {bare ? children : <div className={styles.dialogBody}>{children}</div>}
          {actions && <div className={styles.actions}>{actions}</div>}
          {!bare && (
            <Button
              className={styles.close}
              variant="quiet"
              icon={X}
              label="Close"
              onClick={onClose}
            />
          )}
        </RadixDialog.Content>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

interface ConfirmProps {
  title: string;
  action: string;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function Confirm({ title, action, onConfirm, onClose, children }: ConfirmProps): ReactNode {
  const confirm = (): void => {
    onConfirm();
    onClose();
  };
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" onClick={confirm}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} actions={actions}>
      {children}
    </Dialog>
  );
}

interface ConfirmButtonProps extends Omit<ButtonProps, 'onClick'> {
  question: string;
  consequence: string;
  action: string;
  onConfirm: () => void;
}

/** For an action that loses work. */
export function ConfirmButton({
  question,
  consequence,
  action,
  onConfirm,
  ...button
}: ConfirmButtonProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)} />
      {isAsking && (
        <Confirm
          title={question}
          action={action}
          onConfirm={onConfirm}
          onClose={() => setAsking(false)}
        >
          <p>{consequence}</p>
        </Confirm>
      )}
    </>
  );
}
