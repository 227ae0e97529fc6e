import { useEffect, useRef, useState } from 'react';
import type { AskOptions } from '@/lib/browser/release-client';
import type { AnswerTo, ArgumentsOf, Question } from '@/lib/browser/worker/questions';
import { messageOf } from '@/lib/core/errors';
import { stringifyJson } from '@/lib/core/format/json';
import type { Priority } from '@/lib/core/sql/scheduler';
import { whileBusy } from './activity';
import { useRelease } from './release-context';
import type { OpenRelease, WorkProgress } from './session';

export interface Answer<T> {
  data: T | undefined;
  error: string | undefined;
  /** While true, `data` is missing or out of date. */
  loading: boolean;
  progress: WorkProgress | undefined;
}

interface AnswerOptions {
  priority?: Priority;
  /** Keep showing the last answer while different arguments are being answered. */
  keepPrevious?: boolean;
}

const CACHE_SIZE = 300;
let cache = { revision: 0, answers: new Map<string, unknown>() };

function answersFor(revision: number): Map<string, unknown> {
  if (revision > cache.revision) cache = { revision, answers: new Map() };
  return revision === cache.revision ? cache.answers : new Map<string, unknown>();
}

export function ask<Name extends Question>(
  { client }: Pick<OpenRelease, 'client'>,
  question: Name,
  given: ArgumentsOf<Name>,
  options?: AskOptions,
): Promise<AnswerTo<Name>> {
  return whileBusy(client.ask(question, given, options));
}

interface Heard {
  key: string;
  error?: string;
  progress?: WorkProgress;
  data?: unknown;
}

/**
 * The answer to a question about the open release, kept current as the draft changes. The newest
 * request wins: an older one is cancelled. With null arguments nothing is asked.
 */
export function useAnswer<Name extends Question>(
  question: Name,
  given: ArgumentsOf<Name> | null,
  { priority, keepPrevious = false }: AnswerOptions = {},
): Answer<AnswerTo<Name>> {
  const { client, revision } = useRelease();
  const subject = given === null ? null : question + stringifyJson(given);
  const key = `${revision}:${subject ?? ''}`;
  const [heard, setHeard] = useState<Heard>();
  const latestGiven = useRef(given);
  const shown = useRef<{ subject: string | null; data: unknown }>(undefined);

  const current = heard?.key === key ? heard : undefined;
  const data =
    subject === null
      ? undefined
      : current && 'data' in current
        ? current.data
        : answersFor(revision).get(subject);

  useEffect(() => {
    latestGiven.current = given;
    if (data !== undefined) shown.current = { subject, data };
  });

  useEffect(() => {
    const answers = answersFor(revision);
    if (subject === null || latestGiven.current === null) return;
    if (answers.has(subject)) {
      // Held here too, since the cache may let go of it.
      setHeard({ key, data: answers.get(subject) });
      return;
    }
    const controller = new AbortController();
    const { signal } = controller;
    const hear = (news: Omit<Heard, 'key'>): void => {
      if (!signal.aborted)
        setHeard((old) =>
          news.progress && old?.key === key && !old.progress ? old : { key, ...news },
        );
    };
    const progress = (label: string, fraction?: number): void =>
      hear({ progress: { label, fraction } });
    ask({ client }, question, latestGiven.current, { priority, signal, progress }).then(
      (answer) => {
        answers.set(subject, answer);
        if (answers.size > CACHE_SIZE) answers.delete(answers.keys().next().value ?? '');
        hear({ data: answer });
      },
      (error: unknown) => hear({ error: messageOf(error) }),
    );
    return () => controller.abort();
  }, [client, revision, question, subject, key, priority]);

  const mayShowOld =
    subject !== null && !current?.error && (keepPrevious || shown.current?.subject === subject);
  return {
    data: (data !== undefined ? data : mayShowOld ? shown.current?.data : undefined) as
      AnswerTo<Name> | undefined,
    error: current?.error,
    loading: subject !== null && data === undefined && !current?.error,
    progress: current?.progress,
  };
}
