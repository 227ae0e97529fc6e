import { create } from 'zustand';

export interface Toast {
  id: number;
  tone: 'ok' | 'danger';
  text: string;
}

const SHOWN_MS = 4_000;
let count = 0;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

/** Good news goes by itself. Bad news stays until it is dismissed. */
export function toast(text: string, tone: Toast['tone'] = 'ok'): void {
  const id = (count += 1);
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((other) => other.text !== text), { id, tone, text }],
  }));
  if (tone === 'ok') setTimeout(() => dismissToast(id), SHOWN_MS);
}
