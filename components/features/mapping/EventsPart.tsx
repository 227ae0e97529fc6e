import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { Checkbox, Select } from '@/components/ui/Field';
import { Column, Columns, Section } from '@/components/ui/Page';
import { unique } from '@/lib/core/collections';
import { OUTCOMES } from '@/lib/core/format/episode';
import { isJsonObject } from '@/lib/core/format/json';
import type { ChangeShape, EventMapping } from '@/lib/core/format/mapping';
import { isKeyPart } from '@/lib/core/format/values';
import { EVENT_FIELDS } from '@/lib/core/mapping/infer-events';
import type { SourceField } from '@/lib/core/records/mapping-preview';
import { useSummary } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { FieldsTable, WordsTable } from './FieldsTable';
import { LinePreviews } from './LinePreviews';
import { none, type PartProps } from './part';

const SHAPES: { value: ChangeShape; label: string }[] = [
  { value: 'values', label: 'New values: {"status": "done"}' },
  { value: 'from-to', label: 'From and to: {"status": {"from": "open", "to": "done"}}' },
  { value: 'pairs', label: 'Pairs: {"status": ["open", "done"]}' },
];

/** The fields that could hold a record's key: those with no other meaning, and the arguments. */
function recordCandidates(
  available: readonly SourceField[],
  { fields, records }: EventMapping,
): string[] {
  const used = Object.entries(fields).flatMap(([name, path]) => (name === 'key' ? [] : [path]));
  const spare = available.filter(({ path, example }) => !used.includes(path) && isKeyPart(example));
  const args = available.find(({ path }) => path === fields.args);
  const argNames =
    args && isJsonObject(args.example)
      ? Object.keys(args.example).map((name) => `${args.path}.${name}`)
      : [];
  return unique([...Object.keys(records), ...spare.map(({ path }) => path), ...argNames]);
}

export function EventsPart({ mapping: { events }, change }: PartProps): ReactNode {
  const tables = useSummary().tables.map(({ name }) => name);
  const preview = useAnswer('sectionPreview', { kind: 'events' });
  if (!events) return null;
  const set = (changes: Partial<EventMapping>): void =>
    change({ events: { ...events, ...changes } });
  const setAgent = (actor: string, isAgent: boolean): void =>
    set({
      agents: isAgent
        ? [...events.agents, actor]
        : events.agents.filter((other) => other !== actor),
    });

  return (
    <Answered answer={preview}>
      {({ fields, lines, words: { outcome: outcomes = [], actor: actors = [] } }) => (
        <Columns weighted>
          <Column>
            <Section title="Fields" note="Without seq, the order of lines counts">
              <FieldsTable
                wanted={Object.keys(EVENT_FIELDS)}
                fields={events.fields}
                available={fields}
                onChange={(next) => set({ fields: next })}
              />
            </Section>
            {outcomes.length > 0 && (
              <Section title="Outcome words">
                <WordsTable
                  headings={['The log says', 'Which means']}
                  words={outcomes}
                  meanings={events.outcomes}
                  choices={[none('not translated'), ...OUTCOMES]}
                  onChange={(next) => set({ outcomes: next })}
                />
              </Section>
            )}
            <Section title="Which record an event concerns" note="The first of these that it has">
              <WordsTable
                headings={['Field', 'Holds a key of']}
                words={recordCandidates(fields, events)}
                meanings={events.records}
                choices={[none('no table'), ...tables]}
                onChange={(next) => set({ records: next })}
              />
            </Section>
            <Section title="The shape of a change">
              <Select
                label="The shape of a change"
                value={events.change_shape}
                choices={SHAPES}
                onChange={(shape) => set({ change_shape: shape })}
              />
            </Section>
            {actors.length > 0 && (
              <Section title="Who the agent is" note="Changes by anyone else count as scheduled">
                <div className="row wrap">
                  {actors.map((actor) => (
                    <Checkbox
                      key={actor}
                      checked={events.agents.includes(actor)}
                      onChange={(isAgent) => setAgent(actor, isAgent)}
                    >
                      {actor}
                    </Checkbox>
                  ))}
                </div>
              </Section>
            )}
          </Column>
          <LinePreviews lines={lines} />
        </Columns>
      )}
    </Answered>
  );
}
