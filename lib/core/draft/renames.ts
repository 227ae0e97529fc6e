import { SUBJECTS, type Draft, type RenameEdit, type Subject } from './draft';

/** By subject, from old ids to new ones. All apply at once, so two ids can be swapped. */
export type Renames = Readonly<Record<Subject, ReadonlyMap<string, string>>>;

export interface Rename {
  subject: Subject;
  from: string;
  to: string;
}

export function renamesOf(list: readonly Rename[]): Renames {
  const of = (wanted: Subject): Map<string, string> =>
    new Map(list.filter(({ subject }) => subject === wanted).map(({ from, to }) => [from, to]));
  return { task: of('task'), policy: of('policy'), tool: of('tool') };
}

/** From the ids as opened to the ids that the draft gives. */
export function renamesIn(draft: Draft): Renames {
  return renamesOf(
    draft.flatMap((edit) =>
      edit.kind === 'rename' ? [{ subject: edit.subject, from: edit.id, to: edit.text }] : [],
    ),
  );
}

export function listRenames(renames: Renames, subjects: readonly Subject[] = SUBJECTS): Rename[] {
  return subjects.flatMap((subject) =>
    [...renames[subject]].map(([from, to]) => ({ subject, from, to })),
  );
}

export function renameEdit({ subject, from, to }: Rename): RenameEdit {
  return { kind: 'rename', path: '', subject, id: from, text: to };
}
