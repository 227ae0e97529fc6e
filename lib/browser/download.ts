/** Long enough for the browser to have begun saving. */
const REVOKE_AFTER_MS = 60_000;

export function download(name: string, content: Blob | BlobPart[]): void {
  // Without a type, browsers add `.txt` to a name such as `allowed_signers`.
  const blob = new Blob([content].flat(), { type: 'application/octet-stream' });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(blob);
  link.download = name.replace(/[/\\:*?"<>|]/g, '_');
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_AFTER_MS);
}
