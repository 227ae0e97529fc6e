import { CircleAlert, Plus, TriangleAlert, X } from 'lucide-react';
import { useContext, type ReactNode } from 'react';
import { placed } from '@/components/editor/form-places';
import { Button, ChoiceButton, type ButtonProps } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { removeItemOrList } from '@/lib/core/authoring/edits';
import { marksWithin } from '@/lib/core/authoring/marks';
import { named, type Slot } from '@/lib/core/authoring/slot';
import type { NameList } from '@/lib/core/authoring/written-task';
import { appendJsonAt, removeJsonAt } from '@/lib/core/format/edit-json';
import type { JsonPath } from '@/lib/core/format/json-tree';
import { MarksContext, useForm } from './context';
import styles from './Form.module.css';
import { NamePicker } from './NamePicker';

export function AddButton(props: ButtonProps): ReactNode {
  return <Button variant="quiet" icon={Plus} className={styles.add} {...props} />;
}

export function RemoveButton({
  what,
  remove,
}: {
  what: string;
  remove: JsonPath | ((text: string) => string);
}): ReactNode {
  const { edit } = useForm();
  const onClick = (): void =>
    edit(typeof remove === 'function' ? remove : (text) => removeJsonAt(text, remove));
  return <Button variant="quiet" icon={X} label={`Remove ${what}`} onClick={onClick} />;
}

/** The problems at a path, except those that a nested control shows itself. */
export function Marks({
  path,
  except,
}: {
  path: JsonPath;
  except?: readonly JsonPath[];
}): ReactNode {
  return marksWithin(useContext(MarksContext), path, except).map(({ message, severity }, index) => (
    <p key={index} className={styles.mark} data-tone={severity === 'error' ? 'danger' : 'warn'}>
      {severity === 'error' ? <CircleAlert /> : <TriangleAlert />}
      <span>{message}</span>
    </p>
  ));
}

export function Labelled({
  label,
  path,
  children,
}: {
  label: string;
  path: JsonPath;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={styles.labelled} {...placed(path)}>
      <span className={styles.label}>{label}</span>
      <div className={styles.controls}>
        {children}
        <Marks path={path} />
      </div>
    </div>
  );
}

/** Says why a part is left to the JSON, and leads there. */
export function OnlyInJson({ path, children }: { path: JsonPath; children: ReactNode }): ReactNode {
  const { showInJson } = useForm();
  return (
    <Notice actions={<Button onClick={() => showInJson(path)}>Edit the JSON</Button>}>
      {children}
    </Notice>
  );
}

interface NameChoiceProps {
  label: string;
  slot: Slot;
  value: string | undefined;
  /** What it means to give no name, where that is allowed. */
  none?: string;
  acceptsNew?: boolean;
  /** Gives the text with the new name. */
  write: (text: string, name: string | undefined) => string;
}

/** One name, picked from those that belong there. */
export function NameChoice({
  label,
  slot,
  value,
  none,
  acceptsNew = false,
  write,
}: NameChoiceProps): ReactNode {
  const { edit } = useForm();
  return (
    <NamePicker
      label={label}
      slot={slot}
      acceptsNew={acceptsNew}
      others={none === undefined ? [] : [{ ...named('word', none), value: null }]}
      onPick={(name) => edit((text) => write(text, name.value === null ? undefined : name.label))}
      trigger={
        <ChoiceButton aria-label={`${label}: ${value ?? none ?? ''}`}>
          {value ?? <span className="soft">{none}</span>}
        </ChoiceButton>
      }
    />
  );
}

interface ChipsProps {
  /** One of them, as in "Add a tag". */
  noun: string;
  list: NameList;
  slot: Slot;
  acceptsNew?: boolean;
  /** The list goes with its last name. */
  isOptional?: boolean;
  add?: (text: string, name: string) => string;
  show?: (name: string) => ReactNode;
}

export function Chips({
  noun,
  list,
  slot,
  acceptsNew = false,
  isOptional,
  add,
  show,
}: ChipsProps): ReactNode {
  const { edit } = useForm();
  return (
    <div className={styles.chips}>
      {list.items.map(({ name, path }, index) => (
        <span key={index} className={styles.chip}>
          <span className="truncate">{show?.(name) ?? name}</span>
          <RemoveButton
            what={name}
            remove={isOptional ? (text) => removeItemOrList(text, list, path) : path}
          />
        </span>
      ))}
      <NamePicker
        label={`Add ${noun}`}
        slot={slot}
        acceptsNew={acceptsNew}
        taken={list.items.map(({ name }) => name)}
        onPick={({ label }) =>
          edit((text) => (add ? add(text, label) : appendJsonAt(text, list.path, label)))
        }
        trigger={<AddButton aria-label={`Add ${noun}`}>Add</AddButton>}
      />
    </div>
  );
}
