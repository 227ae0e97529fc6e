import { issueOnLine, type EditorIssue } from '@/components/editor/issues';
import { sentence } from '@/lib/core/checks/notes';
import { unknownOverrides } from '@/lib/core/checks/overrides';
import type { Policy } from '@/lib/core/format/policy';

function issueAtField({ text }: Policy, field: string, message: string): EditorIssue {
  const line = text.split('\n').findIndex((written) => written.startsWith(`${field}:`)) + 1;
  return issueOnLine(text, line || 1, message);
}

/** What keeps a typed policy from being saved in place of the one with this id. */
export function policyFaults(
  typed: Policy,
  id: string,
  policies: readonly Policy[],
): EditorIssue[] {
  const faults = typed.issues.map(({ line, message }) => issueOnLine(typed.text, line, message));
  const rival = typed.id === id ? undefined : policies.find((other) => other.id === typed.id);
  return rival
    ? [...faults, issueAtField(typed, 'id', `${rival.path} already has the id ${rival.id}`)]
    : faults;
}

/** The findings that concern one of its lines. It can still be saved with these. */
export function policyWarnings(typed: Policy, policies: readonly Policy[]): EditorIssue[] {
  const others = policies.filter(({ path }) => path !== typed.path);
  const slips = typed.slips.map(({ line, message }) => ({
    ...issueOnLine(typed.text, line, sentence(message)),
    code: 'field.unknown',
  }));
  const overrides = unknownOverrides([typed, ...others]).flatMap((note): EditorIssue | [] =>
    note.kind === 'observation' && note.file === typed.path
      ? { ...issueAtField(typed, 'overrides', note.message), severity: 'warning', code: note.code }
      : [],
  );
  return [...slips, ...overrides];
}
