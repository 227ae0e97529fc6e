import { columnLeaks } from '../gate/column-leaks';
import { misdeclarations } from '../gate/declarations';
import { policyLeaks, vocabularyOf } from '../gate/policy-leaks';
import { agentPolicies } from '../gate/provenance';
import type { CheckContext } from './context';
import { observe, type Note } from './notes';

/** What is said to be hidden and is not, and the hidden values that stand in plain sight. */
export async function checkHidden(context: CheckContext): Promise<Note[]> {
  const { release, stamps } = context;
  const policies = agentPolicies(release).given.map(({ id, path, text }) => [id, path, text]);
  const ofPolicies = [stamps.state, policies, [...vocabularyOf(release)]];
  return [
    ...(await context.guard(['field.unknown'], undefined, () => declarationNotes(context))),
    ...(await context.once(['table.leak'], undefined, [stamps.state], () =>
      columnLeakNotes(context),
    )),
    ...(await context.once(['policy.leak'], undefined, ofPolicies, () => policyLeakNotes(context))),
  ];
}

export async function declarationNotes({ release }: CheckContext): Promise<Note[]> {
  return (await misdeclarations(release)).map(({ file, message }) =>
    observe('field.unknown', { subject: file, file, place: { kind: 'file', path: file } }, message),
  );
}

export async function columnLeakNotes({ sql, release: { tables } }: CheckContext): Promise<Note[]> {
  return (await columnLeaks(sql, tables)).map(({ table, column, snapshot, hidden }) => {
    const place = { kind: 'rows' as const, table, snapshot, filters: [] };
    const site = {
      subject: `${table}.${column}`,
      file: tables.files(table, snapshot)[0]?.path,
      place,
    };
    return observe(
      'table.leak',
      site,
      `${site.subject} repeats values of the hidden column ${hidden}.`,
    );
  });
}

export async function policyLeakNotes({ sql, release }: CheckContext): Promise<Note[]> {
  const leaks = await policyLeaks(sql, release, agentPolicies(release).given);
  return leaks.map(({ policy: { id, path }, line, column }) => {
    const site = { subject: id, file: path, line, place: { kind: 'policy', id } } as const;
    return observe('policy.leak', site, `The policy holds a value of the hidden column ${column}.`);
  });
}
