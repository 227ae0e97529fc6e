// For small things that must be written at once, even as the page closes. Storage may be refused.

/** What is in `sessionStorage` belongs to one tab, and survives its reload. */
type Area = 'localStorage' | 'sessionStorage';

export function readLocal(key: string, area: Area = 'localStorage'): string | null {
  try {
    return globalThis[area].getItem(`waybill.${key}`);
  } catch {
    return null;
  }
}

/** Null removes it. Returns whether it worked. */
export function writeLocal(
  key: string,
  value: string | null,
  area: Area = 'localStorage',
): boolean {
  try {
    if (value === null) globalThis[area].removeItem(`waybill.${key}`);
    else globalThis[area].setItem(`waybill.${key}`, value);
    return true;
  } catch {
    return false;
  }
}

export function localKeys(prefix: string, area: Area = 'localStorage'): string[] {
  try {
    const keys = Object.keys(globalThis[area]).filter((key) => key.startsWith(`waybill.${prefix}`));
    return keys.map((key) => key.slice('waybill.'.length)).sort();
  } catch {
    return [];
  }
}

/** Hears what other tabs write under `key`. */
export function watchLocal(key: string, listener: (value: string | null) => void): () => void {
  const hear = (event: StorageEvent): void => {
    if (event.key === `waybill.${key}`) listener(event.newValue);
  };
  addEventListener('storage', hear);
  return () => removeEventListener('storage', hear);
}
