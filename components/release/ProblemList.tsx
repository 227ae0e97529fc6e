import type { ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import { Notice } from '@/components/ui/Feedback';
import type { Problem } from '@/lib/core/errors';
import { counted } from '@/lib/core/words';

const SHOWN = 5;

/** The files and lines that could not be read. */
export function ProblemList({ problems }: { problems: readonly Problem[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Notice tone="warn">
      <strong>{counted(problems.length, 'problem')} in reading.</strong> The rest has opened, and an
      export keeps every byte.
      <Capped items={problems} limit={SHOWN}>
        {(shown) => (
          <ul aria-label="Problems in reading">
            {shown.map(({ file, line, message }, index) => (
              <li key={index}>
                <code>{line === undefined ? file : `${file}, line ${line}`}</code>: {message}
              </li>
            ))}
          </ul>
        )}
      </Capped>
    </Notice>
  );
}
