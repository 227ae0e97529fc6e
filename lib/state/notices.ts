import { create } from 'zustand';

export interface Toast {
  id: number;
  tone: 'ok' | 'danger';
  text: string;
  action?: { label: string; run: () => void } | undefined;
}

const SHOWN_MS = 4_000;
let count = 0;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

/** Good news goes by itself. Bad news stays until it is dismissed. */
export function toast(text: string, tone: Toast['tone'] = 'ok', action?: Toast['action']): void {
  const id = (count += 1);
  useToasts.setState(({ toasts }) => {
    // The same news told twice is shown once, and keeps what it offered.
    const offered = action ?? toasts.find((other) => other.text === text)?.action;
    const others = toasts.filter((other) => other.text !== text);
    return { toasts: [...others, { id, tone, text, action: offered }] };
  });
  if (tone === 'ok') setTimeout(() => dismissToast(id), SHOWN_MS);
}
