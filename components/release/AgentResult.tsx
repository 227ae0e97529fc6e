import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/Feedback';
import { Card, Section } from '@/components/ui/Page';
import type { Json } from '@/lib/core/format/json';
import { LinkedJson } from './linked-values';

type Reply = { interrupted: true } | { interrupted: false; result: Json; hint?: string };

export function AgentResult({ reply }: { reply: Reply }): ReactNode {
  return (
    <Section title="What the agent sees">
      {reply.interrupted ? (
        <Notice tone="warn">
          The connection was interrupted. No result came, so the agent cannot tell whether the call
          ran.
        </Notice>
      ) : (
        <Card padded>
          {reply.result === null ? (
            <span className="faint">The log does not hold the result.</span>
          ) : (
            <LinkedJson value={reply.result} />
          )}
          {reply.hint !== undefined && <p className="soft">{reply.hint}</p>}
        </Card>
      )}
    </Section>
  );
}
