// @vitest-environment happy-dom
import { act, cleanup } from '@testing-library/react';
import { afterEach, beforeEach, expect, test } from 'vitest';
import type { AskOptions } from '@/lib/browser/release-client';
import { renderInRelease } from '../../test/tab';
import { nextRevision, setSession, type OpenRelease } from './session';
import { useAnswer, type Answer } from './use-answer';

interface Request extends AskOptions {
  resolve: (answer: unknown) => void;
  reject: (error: Error) => void;
}

let requests: Request[];

const client = {
  ask: (_question: string, _given: unknown, options: AskOptions): Promise<unknown> =>
    new Promise((resolve, reject) => requests.push({ ...options, resolve, reject })),
};

function readAgain(): void {
  const release = { client, revision: nextRevision() } as unknown as OpenRelease;
  act(() => setSession({ status: 'open', release }));
}

function asking(
  first: string | null,
  keepPrevious = false,
): { result: { current: Answer<unknown> }; rerender: (search: string | null) => void } {
  const useTasks = (search: string | null): Answer<unknown> =>
    useAnswer('listTasks', search === null ? null : { search }, { keepPrevious });
  return renderInRelease(useTasks, first);
}

async function answer(index: number, value: string | Error): Promise<void> {
  const request = requests[index] ?? expect.unreachable();
  await act(async () => {
    if (value instanceof Error) request.reject(value);
    else request.resolve(value);
    await Promise.resolve();
  });
}

beforeEach(() => {
  requests = [];
  readAgain();
});

afterEach(() => {
  cleanup();
  setSession({ status: 'closed' });
});

test('the newest request wins, however late the older one is answered', async () => {
  const { result, rerender } = asking('a');
  rerender('b');
  expect(requests.map(({ signal }) => signal?.aborted)).toEqual([true, false]);
  await answer(1, 'B');
  await answer(0, 'A');
  expect(result.current).toMatchObject({ data: 'B', loading: false });
});

test.each([
  [false, undefined],
  [true, 'A'],
])('with keepPrevious %s, other arguments first show %s', async (keepPrevious, data) => {
  const { result, rerender } = asking('a', keepPrevious);
  await answer(0, 'A');
  rerender('b');
  expect(result.current).toMatchObject({ data, loading: true });
});

test('an answer is asked for once a reading, and is marked as old after the next', async () => {
  const { result } = asking('a');
  await answer(0, 'A');
  expect(asking('a').result.current).toMatchObject({ data: 'A', loading: false });
  expect(requests).toHaveLength(1);
  readAgain();
  expect(result.current).toMatchObject({ data: 'A', loading: true });
  await answer(1, 'A2');
  expect(result.current).toMatchObject({ data: 'A2', loading: false });
});

test('a late answer to an earlier reading is never given for the current one', async () => {
  asking('a');
  readAgain();
  await answer(0, 'old');
  expect(asking('a').result.current).toMatchObject({ data: undefined, loading: true });
});

test('an error takes the place of the last answer, and is not remembered', async () => {
  const { result, rerender } = asking('a', true);
  await answer(0, 'A');
  rerender('b');
  await answer(1, new Error('No such column.'));
  expect(result.current).toMatchObject({
    data: undefined,
    error: 'No such column.',
    loading: false,
  });
  expect(asking('b').result.current).toMatchObject({ error: undefined, loading: true });
});

test('progress shows until the answer, and null arguments ask and show nothing', async () => {
  const { result, rerender } = asking('a', true);
  act(() => requests[0]?.progress?.('Reading', 0.5));
  expect(result.current.progress).toEqual({ label: 'Reading', fraction: 0.5 });
  await answer(0, 'A');
  expect(result.current.progress).toBeUndefined();
  rerender(null);
  expect(result.current).toMatchObject({ data: undefined, loading: false });
  expect(requests).toHaveLength(1);
});

test('leaving the screen cancels its request', () => {
  asking('a');
  cleanup();
  expect(requests[0]?.signal?.aborted).toBe(true);
});
