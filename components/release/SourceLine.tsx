import type { ReactNode } from 'react';
import { fileView } from '@/lib/state/views';
import { ViewLink } from './links';

/** Where in the release's files something is written. */
export function SourceLine({ file, line }: { file: string; line?: number | undefined }): ReactNode {
  return (
    <ViewLink
      view={fileView(file, line)}
      className="faint mono prose"
      style={{ alignSelf: 'flex-start' }}
    >
      {file}
      {line !== undefined && `, line ${line}`}
    </ViewLink>
  );
}
