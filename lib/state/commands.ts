import { useEffect, useRef } from 'react';
import { create } from 'zustand';
import { useRoute } from './router';

/** One list drives the keys, the palette and the help, so they cannot disagree. */
export interface Command {
  title: string;
  /** `KeyboardEvent.key` values. `mod+k` is Ctrl or Cmd, as in `mod+shift+z`, and `g r` is one key after another. */
  keys?: string[];
  run: () => void;
  /** While the user types, its chord is the field's own. */
  yieldsToTyping?: boolean;
  /** A held key runs it once. */
  ignoresRepeat?: boolean;
  /** It belongs to no one screen. */
  isGlobal?: boolean;
}

const SEQUENCE_MS = 1_500;

export const useCommandList = create<{ groups: Command[][] }>(() => ({ groups: [] }));

/** Offers commands for as long as the component is shown. */
export function useCommands(commands: Command[], { isGlobal = false } = {}): void {
  const latest = useRef(commands);
  useEffect(() => {
    latest.current = commands;
  });
  const titles = commands.map(({ title }) => title).join('\n');
  useEffect(() => {
    const group = latest.current.map((command, index) => ({
      ...command,
      isGlobal,
      run: () => latest.current[index]?.run(),
    }));
    useCommandList.setState(({ groups }) => ({ groups: [group, ...groups] }));
    return () =>
      useCommandList.setState(({ groups }) => ({
        groups: groups.filter((other) => other !== group),
      }));
  }, [titles, isGlobal]);
}

function isTyping(target: EventTarget | null): boolean {
  const fields =
    'input, textarea, select, [contenteditable], .monaco-editor, [role=dialog], [role=separator]';
  return target instanceof Element && target.closest(fields) !== null;
}

/** A menu or a checkbox has no text of its own, and an editor's page has it wherever the focus is. */
function isEnteringText(target: EventTarget | null): boolean {
  const isChoice = target instanceof Element && target.matches('select, [type=checkbox]');
  const isInEditor = useRoute.getState().params.edit !== undefined;
  return isInEditor || (isTyping(target) && !isChoice);
}

export function startKeys(): () => void {
  let prefix = { key: '', at: -Infinity };
  const run = (event: KeyboardEvent, ...spellings: string[]): boolean => {
    // A screen's own meaning of a key comes first.
    const commands = useCommandList
      .getState()
      .groups.flat()
      .sort((left, right) => Number(left.isGlobal) - Number(right.isGlobal));
    const command = spellings.flatMap(
      (keys) => commands.find((one) => one.keys?.includes(keys)) ?? [],
    )[0];
    if (!command || (command.yieldsToTyping && isEnteringText(event.target))) return false;
    event.preventDefault();
    event.stopPropagation();
    if (!(event.repeat && command.ignoresRepeat)) command.run();
    return true;
  };
  // Chords are taken on the way down, before an editor can claim them.
  const onChord = (event: KeyboardEvent): void => {
    if ((event.ctrlKey || event.metaKey) && !event.altKey)
      run(event, `mod+${event.shiftKey ? 'shift+' : ''}${event.key.toLowerCase()}`);
  };
  const onKey = (event: KeyboardEvent): void => {
    if (
      event.defaultPrevented ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      isTyping(event.target)
    )
      return;
    const sequence =
      event.timeStamp - prefix.at < SEQUENCE_MS ? [`${prefix.key} ${event.key}`] : [];
    const ran = run(event, ...sequence, event.key);
    prefix = { key: ran ? '' : event.key, at: event.timeStamp };
  };
  addEventListener('keydown', onChord, true);
  addEventListener('keydown', onKey);
  return () => {
    removeEventListener('keydown', onChord, true);
    removeEventListener('keydown', onKey);
  };
}
