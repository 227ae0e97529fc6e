import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Card, Section } from '@/components/ui/Page';
import { JsonTree } from '@/components/values/JsonTree';
import { stringifyJson } from '@/lib/core/format/json';
import { parseJson } from '@/lib/core/format/parse-json';
import type { LinePreview } from '@/lib/core/records/mapping-preview';

/** One of the first lines as it is written, and as Waybill reads it with this mapping. */
export function LinePreviews({ lines }: { lines: readonly LinePreview[] }): ReactNode {
  const [index, setIndex] = useState(0);
  const preview = lines[index];
  if (!preview) return <Notice>There is no line to preview.</Notice>;
  const { file, line, written, read } = preview;
  const paging = (
    <>
      <Button
        variant="quiet"
        icon={ChevronLeft}
        repeats
        label="Previous line"
        disabled={index === 0}
        onClick={() => setIndex(index - 1)}
      />
      <Button
        variant="quiet"
        icon={ChevronRight}
        repeats
        label="Next line"
        disabled={index === lines.length - 1}
        onClick={() => setIndex(index + 1)}
      />
    </>
  );
  return (
    <Section title="Preview" note={`${file}, line ${line}`} actions={paging}>
      <Card head={<span className="soft">As written</span>} padded>
        <code className="prose soft">
          {stringifyJson(written, { spaced: true }).slice(0, 1500)}
        </code>
      </Card>
      <Card head={<span className="soft">As Waybill reads it</span>} padded>
        {'problem' in read ? (
          <Notice tone="danger">This line cannot be read with this mapping: {read.problem}.</Notice>
        ) : (
          // The round trip drops the members that are absent.
          <JsonTree key={index} value={parseJson(stringifyJson(read.value))} openLevels={5} />
        )}
      </Card>
    </Section>
  );
}
