import { create } from 'zustand';

/** A state of affairs that a message lasts as long as. */
export type Cause = 'unstored-work' | 'unstored-spec' | 'unstored-release';

export interface Toast {
  id: number;
  tone: 'ok' | 'danger';
  text: string;
  cause?: Cause | undefined;
  action?: { label: string; run: () => void } | undefined;
}

const SHOWN_MS = 4_000;
let count = 0;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

function dismissAll(isOver: (toast: Toast) => boolean): void {
  useToasts.setState((state) =>
    state.toasts.some(isOver) ? { toasts: state.toasts.filter((one) => !isOver(one)) } : state,
  );
}

export function dismissToast(id: number): void {
  dismissAll((one) => one.id === id);
}

export function endCause(cause: Cause): void {
  dismissAll((one) => one.cause === cause);
}

/** A failed attempt is past once another succeeds, or the user moves on. */
export function dismissFailures(): void {
  dismissAll(({ tone, cause }) => tone === 'danger' && cause === undefined);
}

/** Good news goes by itself. Bad news stays while its `cause` does, or until `dismissFailures`. */
export function toast(
  text: string,
  tone: Toast['tone'] = 'ok',
  details: Pick<Toast, 'cause' | 'action'> = {},
): void {
  const id = (count += 1);
  if (tone === 'ok') dismissFailures();
  // The same news told twice is shown once, and keeps its cause and what it offered.
  const told = useToasts.getState().toasts.find((other) => other.text === text);
  dismissAll((other) => other === told || (tone === 'ok' && other.tone === 'ok'));
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts, { ...told, id, tone, text, ...details }],
  }));
  if (tone === 'ok') setTimeout(() => dismissToast(id), SHOWN_MS);
}
