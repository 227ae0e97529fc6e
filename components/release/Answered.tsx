import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState, Loading, Notice } from '@/components/ui/Feedback';
import type { Answer } from '@/lib/state/use-answer';

interface AnsweredProps<T> {
  answer: Answer<T>;
  /** The answer is all that the page shows, so a failure takes the whole of it. */
  whole?: boolean;
  children: (data: T) => ReactNode;
}

export function Answered<T>({ answer, whole, children }: AnsweredProps<T>): ReactNode {
  if (answer.data !== undefined) return children(answer.data);
  if (answer.error === undefined) return <Loading>{answer.progress?.label}</Loading>;
  if (!whole) return <Notice tone="danger">{answer.error}</Notice>;
  return <NotFound>{answer.error}</NotFound>;
}

export function NotFound({ children }: { children: ReactNode }): ReactNode {
  return (
    <EmptyState icon={SearchX} title="Nothing to show here">
      {children} Press Ctrl+K to search all ids.
    </EmptyState>
  );
}
