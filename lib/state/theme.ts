import { create } from 'zustand';
import { readLocal, writeLocal } from '@/lib/browser/storage/local';

export type Theme = 'light' | 'dark';

export const useTheme = create<{ theme: Theme }>(() => ({ theme: 'light' }));

function apply(): void {
  const chosen = readLocal('theme');
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const theme = chosen === 'light' || chosen === 'dark' ? chosen : system;
  show(theme);
}

function show(theme: Theme): void {
  document.documentElement.style.colorScheme = theme;
  document.documentElement.dataset.theme = theme;
  useTheme.setState({ theme });
}

/** Follows the system's theme until the user picks one. */
export function startTheme(): () => void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  apply();
  system.addEventListener('change', apply);
  return () => system.removeEventListener('change', apply);
}

export function toggleTheme(): void {
  const theme = useTheme.getState().theme === 'dark' ? 'light' : 'dark';
  writeLocal('theme', theme);
  show(theme);
}
