import { renderHook, type RenderHookResult } from '@testing-library/react';
import { createElement, type ReactNode } from 'react';
import type { ReleaseClient } from '../lib/browser/release-client';
import { loadDraft } from '../lib/browser/storage/drafts';
import type { Draft } from '../lib/core/draft/draft';
import { editQuestions } from '../lib/core/edit/questions';
import { summarise } from '../lib/core/records/summary';
import type { Inspection } from '../lib/core/release/context';
import { ReleaseContext } from '../lib/state/release-context';
import { currentRelease, nextRevision, setSession, useSession } from '../lib/state/session';
import { Editing } from './editing';
import type { Files } from './files';

type Answerer = (inspection: Inspection, given: unknown) => unknown;

let opened = 0;

/** The page's state over the real core, with no worker between them. It needs an IndexedDB. */
export class Tab {
  /** Each reading waits for this. */
  private gate: Promise<void> = Promise.resolve();

  private constructor(
    readonly editing: Editing,
    readonly fingerprint: string,
  ) {}

  static async open(files: Files): Promise<Tab> {
    const tab = new Tab(await Editing.open(files), `release-${(opened += 1)}`);
    await tab.reload();
    return tab;
  }

  async reload(): Promise<void> {
    const { editing, fingerprint } = this;
    const read = async (draft: Draft): ReturnType<ReleaseClient['read']> => {
      await this.gate;
      editing.release = await editing.release.withDraft(draft);
      return { summary: summarise(editing.release), shape: fingerprint, isEarly: false };
    };
    const ask = (question: keyof typeof editQuestions, given: unknown): Promise<unknown> =>
      Promise.resolve((editQuestions[question] as Answerer)(editing.inspection, given));
    const client = { read, ask } as unknown as ReleaseClient;
    const draft = await loadDraft(fingerprint);
    const release = { ...(await read(draft)), address: fingerprint, fingerprint, client, draft };
    setSession({ status: 'open', release: { ...release, revision: nextRevision() } });
  }

  /** Keeps saves from ending until the result is called. */
  stall(): () => void {
    let resume = (): void => undefined;
    this.gate = new Promise((resolve) => (resume = resolve));
    return resume;
  }
}

function InRelease({ children }: { children: ReactNode }): ReactNode {
  useSession();
  return createElement(ReleaseContext, { value: currentRelease() ?? null }, children);
}

/** Runs a hook as a screen of the open release would. */
export function renderInRelease<Result, Props = undefined>(
  hook: (props: Props) => Result,
  initialProps?: Props,
): RenderHookResult<Result, Props> {
  return renderHook(hook, { wrapper: InRelease, initialProps });
}
