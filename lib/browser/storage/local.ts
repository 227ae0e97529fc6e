// For small things that must be written at once, even as the page closes. Storage may be refused.

export function readLocal(key: string): string | null {
  try {
    return localStorage.getItem(`waybill.${key}`);
  } catch {
    return null;
  }
}

/** Null removes it. Returns whether it worked. */
export function writeLocal(key: string, value: string | null): boolean {
  try {
    if (value === null) localStorage.removeItem(`waybill.${key}`);
    else localStorage.setItem(`waybill.${key}`, value);
    return true;
  } catch {
    return false;
  }
}

export function localKeys(prefix: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(`waybill.${prefix}`));
    return keys.map((key) => key.slice('waybill.'.length)).sort();
  } catch {
    return [];
  }
}
