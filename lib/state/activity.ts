import { create } from 'zustand';

/** How much work is under way. The status bar shows it, and tests wait for it to reach zero. */
export const useActivity = create<{ pending: number }>(() => ({ pending: 0 }));

export async function whileBusy<T>(work: Promise<T>): Promise<T> {
  useActivity.setState(({ pending }) => ({ pending: pending + 1 }));
  try {
    return await work;
  } finally {
    useActivity.setState(({ pending }) => ({ pending: pending - 1 }));
  }
}
