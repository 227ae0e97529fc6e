import type { WorkKind } from '@/lib/core/workspace/workspace';

export interface StorageNews {
  kind: WorkKind;
  /** The release that it concerns. Without one, it may concern any. */
  fingerprint?: string | undefined;
}

const CHANNEL = 'waybill-storage';
const listeners = new Set<(news: StorageNews) => void>();
let channel: BroadcastChannel | undefined;

function tellThisTab(news: StorageNews): void {
  for (const listener of listeners) listener(news);
}

function joined(): BroadcastChannel {
  if (!channel) {
    channel = new BroadcastChannel(CHANNEL);
    channel.onmessage = ({ data }: MessageEvent<StorageNews>) => tellThisTab(data);
  }
  return channel;
}

export function tellOtherTabs(news: StorageNews): void {
  joined().postMessage(news);
}

export function tellEveryTab(news: StorageNews): void {
  tellOtherTabs(news);
  tellThisTab(news);
}

/** Hears of changes that other tabs, or a restored backup, made to one kind of work. */
export function watchWork(
  kind: WorkKind,
  listener: (fingerprint: string | undefined) => void,
): () => void {
  const hear = (news: StorageNews): void => {
    if (news.kind === kind) listener(news.fingerprint);
  };
  joined();
  listeners.add(hear);
  return () => listeners.delete(hear);
}
