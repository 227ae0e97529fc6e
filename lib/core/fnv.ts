/** FNV-1a, in 32 bits. It tells texts apart, and guards nothing. */
export function fnv(text: string, prime = 0x01000193): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at += 1) hash = Math.imul(hash ^ text.charCodeAt(at), prime);
  return hash;
}
