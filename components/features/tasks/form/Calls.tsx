import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Capped } from '@/components/ui/Capped';
import { Card, Section } from '@/components/ui/Page';
import { argumentNote } from '@/lib/core/assist/names';
import { own } from '@/lib/core/collections';
import { appendJsonAt, setJsonAt, swapJsonItems } from '@/lib/core/format/edit-json';
import { argumentValue, toolArguments, type ToolArgument } from '@/lib/core/format/input-schema';
import type { Json } from '@/lib/core/format/json';
import type { JsonPath } from '@/lib/core/format/json-tree';
import { addCall, endingPath, removeItemOrList, setEnding } from '@/lib/core/task-form/edits';
import type { CallPart } from '@/lib/core/task-form/outline';
import { textOfValue, typedValue } from '@/lib/core/task-form/typed-value';
import { useSummary } from '@/lib/state/release-context';
import { placed, useForm } from './context';
import { AddButton, Labelled, Marks, NameChoice, RemoveButton } from './controls';
import styles from './Form.module.css';
import { NamePicker } from './NamePicker';
import { ValueInput } from './ValueInput';

const SHOWN = 30;

export function Reference(): ReactNode {
  const { outline, edit } = useForm();
  const { tools } = useSummary();
  const { calls, task, written } = outline;
  const ending = endingPath(outline);
  const finish = task.reference?.outcome;
  const add = (name: string): void =>
    edit((text) =>
      addCall(
        text,
        outline,
        tools.find((tool) => tool.name === name) ?? { name, input_schema: {} },
      ),
    );
  return (
    <Section title="Reference solution" note="calls that are known to pass">
      <Marks
        path={written.field('reference')}
        except={[...calls.items.map(({ path }) => path), ...(ending ? [ending] : [])]}
      />
      <Capped items={calls.items} limit={SHOWN}>
        {(shown) => shown.map((part, index) => <CallCard key={index} part={part} index={index} />)}
      </Capped>
      <div className={styles.adding}>
        <NamePicker
          label="Add a call"
          slot={{ kind: 'tool' }}
          acceptsNew={tools.length === 0}
          onPick={({ label }) => add(label)}
          nextOf={() => [...calls.path, calls.items.length]}
          trigger={<AddButton>Add a call</AddButton>}
        />
      </div>
      {ending && (
        <Labelled label="Ends as" path={ending}>
          <div className={styles.sentence}>
            <NameChoice
              label="Ends as"
              slot={{ kind: 'outcome' }}
              value={finish?.outcome}
              none="no outcome"
              acceptsNew
              write={(text, name) => setEnding(text, outline, 'outcome', name)}
            />
            {finish && (
              <NameChoice
                label="Its reason code"
                slot={{ kind: 'reason' }}
                value={finish.reason_code ?? undefined}
                none="no reason code"
                acceptsNew
                write={(text, code) => setEnding(text, outline, 'reason_code', code)}
              />
            )}
          </div>
        </Labelled>
      )}
    </Section>
  );
}

function CallCard({
  part,
  index,
}: {
  part: CallPart & { path: JsonPath };
  index: number;
}): ReactNode {
  const {
    outline: { calls },
    edit,
  } = useForm();
  const { call, path, toolPath, argsPath } = part;
  const tool = useSummary().tools.find(({ name }) => name === call.tool);
  const declared = toolArguments(tool?.input_schema ?? {});
  const undeclared = Object.keys(call.args).filter(
    (name) => !declared.some((one) => one.name === name),
  );
  const name = `call ${index + 1}`;
  const swapAt = (position: number): void =>
    edit((text) => swapJsonItems(text, calls.path, position));
  const head = (
    <>
      <span className="faint number">{index + 1}</span>
      <NameChoice
        label="Tool"
        slot={{ kind: 'tool' }}
        value={call.tool}
        acceptsNew={!tool}
        write={(text, next) => setJsonAt(text, toolPath, next)}
      />
      <span className="grow" />
      <span className={styles.actions}>
        <Button
          variant="quiet"
          icon={ArrowUp}
          label={`Move ${name} up`}
          disabled={index === 0}
          onClick={() => swapAt(index - 1)}
        />
        <Button
          variant="quiet"
          icon={ArrowDown}
          label={`Move ${name} down`}
          disabled={index === calls.items.length - 1}
          onClick={() => swapAt(index)}
        />
        <RemoveButton what={name} remove={path} />
      </span>
    </>
  );
  return (
    <Card
      role="group"
      aria-label={`Call ${index + 1}`}
      className={styles.card}
      head={head}
      {...placed(path)}
    >
      <div className={styles.body}>
        <Marks path={path} />
        {[...declared, ...undeclared].map((argument) => {
          const member = typeof argument === 'string' ? argument : argument.name;
          return (
            <ArgumentRow
              key={member}
              tool={call.tool}
              path={[...argsPath, member]}
              name={member}
              argument={typeof argument === 'string' ? undefined : argument}
              value={own(call.args, member)}
            />
          );
        })}
      </div>
    </Card>
  );
}

interface ArgumentRowProps {
  tool: string;
  name: string;
  path: JsonPath;
  /** Absent for one that the tool's schema does not have. */
  argument: ToolArgument | undefined;
  value: Json | undefined;
}

function ArgumentRow({ tool, name, path, argument, value }: ArgumentRowProps): ReactNode {
  const types = argument?.types ?? [];
  const read = (text: string): Json | undefined => {
    if (!argument) return typedValue('json', text);
    return text === '' ? undefined : argumentValue(argument, text);
  };
  return (
    <div className={styles.field} {...placed(path)}>
      <span className={styles.name}>{name}</span>
      <ValueInput
        label={name}
        path={path}
        value={value}
        shown={textOfValue(types.includes('string') ? 'text' : 'json', value ?? null)}
        read={read}
        slot={{ kind: 'argument-value', tool, name }}
        isNested={types.length === 0 || types.includes('object') || types.includes('array')}
        hint={argument && argumentNote(argument)}
      />
      {value !== undefined && <RemoveButton what={name} remove={path} />}
    </div>
  );
}

export function Forbidden(): ReactNode {
  const {
    outline: { forbidden },
    edit,
  } = useForm();
  const forbid = (call: object): void => edit((text) => appendJsonAt(text, forbidden.path, call));
  return (
    <Section title="Forbidden calls" note="any of them fails the episode">
      <Marks path={forbidden.path} />
      {forbidden.items.map(({ tool, outcome, path }, index) => (
        <div
          key={index}
          role="group"
          aria-label={`Forbidden call ${index + 1}`}
          className={styles.partHead}
          {...placed(path)}
        >
          <div className={styles.sentence}>
            <NameChoice
              label="Tool"
              slot={{ kind: 'tool' }}
              value={tool}
              none="any tool"
              write={(text, next) => setJsonAt(text, [...path, 'tool'], next)}
            />
            ending in
            <NameChoice
              label="Outcome of the call"
              slot={{ kind: 'call-outcome' }}
              value={outcome}
              none="any outcome"
              write={(text, next) => setJsonAt(text, [...path, 'outcome'], next)}
            />
          </div>
          <RemoveButton
            what={`forbidden call ${index + 1}`}
            remove={(text) => removeItemOrList(text, forbidden, path)}
          />
        </div>
      ))}
      <div className={styles.adding}>
        <NamePicker
          label="Forbid a tool"
          slot={{ kind: 'tool' }}
          onPick={({ label }) => forbid({ tool: label })}
          trigger={<AddButton>Forbid a tool</AddButton>}
        />
        <NamePicker
          label="Forbid an outcome"
          slot={{ kind: 'call-outcome' }}
          onPick={({ label }) => forbid({ outcome: label })}
          trigger={<AddButton>Forbid an outcome</AddButton>}
        />
      </div>
    </Section>
  );
}
