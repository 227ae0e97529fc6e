import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import type { z } from 'zod';
import { messageOf } from '@/lib/core/errors';
import { parseObject } from '@/lib/core/files/entries';
import type { JsonObject } from '@/lib/core/format/json';
import { JsonSyntaxError } from '@/lib/core/format/parse-json';
import { describeIssue, shapeIssues, type ShapeIssue } from '@/lib/core/format/values';

export interface EditorIssue {
  message: string;
  /** Offsets into the text. */
  start: number;
  end: number;
}

export function lineOf(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function issueOnLine(text: string, line: number, message: string): EditorIssue {
  const lines = text.split('\n');
  const start = lines.slice(0, line - 1).reduce((offset, { length }) => offset + length + 1, 0);
  return { message, start, end: start + (lines[line - 1]?.length ?? 0) };
}

export function schemaIssues(schema: z.ZodType, value: unknown): ShapeIssue[] {
  return shapeIssues(schema.safeParse(value).error?.issues ?? []);
}

/** What is wrong with a JSON object as typed: its syntax, or else whatever `check` finds. */
export function jsonIssues(
  text: string,
  check: (value: JsonObject) => ShapeIssue[],
): EditorIssue[] {
  try {
    const issues = check(parseObject(text));
    const tree = issues.length > 0 ? parseTree(text) : undefined;
    return issues.map((issue) => ({
      message: describeIssue(issue),
      ...nearestSpan(tree, issue.path),
    }));
  } catch (error) {
    if (!(error instanceof JsonSyntaxError))
      return [{ message: messageOf(error), start: 0, end: 1 }];
    const start = Math.max(0, Math.min(error.offset, text.length - 1));
    return [{ message: `Not valid JSON: ${error.reason}`, start, end: start + 1 }];
  }
}

/** A missing member is marked at the opening bracket of the object that lacks it. */
function nearestSpan(
  tree: Node | undefined,
  path: ShapeIssue['path'],
): { start: number; end: number } {
  for (let depth = path.length; tree && depth >= 0; depth -= 1) {
    const node = findNodeAtLocation(tree, path.slice(0, depth));
    if (node)
      return { start: node.offset, end: node.offset + (depth === path.length ? node.length : 1) };
  }
  return { start: 0, end: 1 };
}
