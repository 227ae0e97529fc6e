import type { ReactNode } from 'react';
import { ViewLink } from '@/components/release/links';
import { Checkbox } from '@/components/ui/Field';
import { Card, Section } from '@/components/ui/Page';

interface WhatIsHiddenProps {
  nothingHidden: boolean;
  onChange: (nothingHidden: boolean) => void;
}

/** The question that only the owner of another tool's release can answer. */
export function WhatIsHidden({ nothingHidden, onChange }: WhatIsHiddenProps): ReactNode {
  return (
    <Section title="What is hidden?">
      <Card padded>
        <p className="soft">
          Another tool made this release, and Waybill cannot tell whether a table or column holds
          the answers. <ViewLink view={{ screen: 'manifest' }}>Choose what to hide</ViewLink>, or
          say that agents may see every table and column.
        </p>
        <Checkbox checked={nothingHidden} onChange={onChange}>
          Nothing is hidden
        </Checkbox>
      </Card>
    </Section>
  );
}
