import type { ReactNode } from 'react';

/** Where in the release's files something is written. */
export function SourceLine({ file, line }: { file: string; line?: number | undefined }): ReactNode {
  return (
    <p className="faint mono prose">
      {file}
      {line !== undefined && `, line ${line}`}
    </p>
  );
}
