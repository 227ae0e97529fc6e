import { create } from 'zustand';
import { formatRoute, HOME, parseRoute, type Route, type View } from './route';

/** Browsers ignore a page that rewrites its address many times a second, as dragging would. */
const REWRITE_INTERVAL_MS = 120;

export const useRoute = create<Route>(() => HOME);

let rewriteTimer: ReturnType<typeof setTimeout> | undefined;
let unwritten: string | undefined;

/** Follows the address bar until the returned function is called. */
export function startRouter(): () => void {
  const follow = (): void => {
    unwritten = undefined;
    useRoute.setState(parseRoute(location.hash));
  };
  follow();
  addEventListener('hashchange', follow);
  addEventListener('pagehide', writeAddress);
  // Before a link is followed, so that Back returns to the very view that was left.
  addEventListener('click', writeAddress, true);
  return () => {
    removeEventListener('hashchange', follow);
    removeEventListener('pagehide', writeAddress);
    removeEventListener('click', writeAddress, true);
  };
}

function writeAddress(): void {
  if (unwritten !== undefined) history.replaceState(history.state, '', unwritten);
  unwritten = undefined;
}

function scheduleWrite(): void {
  writeAddress();
  rewriteTimer = setTimeout(() => {
    rewriteTimer = undefined;
    if (unwritten !== undefined) scheduleWrite();
  }, REWRITE_INTERVAL_MS);
}

export interface NavigateOptions {
  /** Back skips this change. */
  replace?: boolean;
  release?: string | null;
}

export function navigate(view: View, { replace = false, release }: NavigateOptions = {}): void {
  const hash = formatRoute(release === undefined ? useRoute.getState().release : release, view);
  if (replace) {
    unwritten = hash;
    if (rewriteTimer === undefined) scheduleWrite();
  } else {
    writeAddress();
    if (hash !== location.hash) history.pushState(history.state, '', hash);
  }
  useRoute.setState(parseRoute(hash));
}

/** Changes some of the view's parameters. `undefined` removes one. */
export function setParams(changes: NonNullable<View['params']>, options?: NavigateOptions): void {
  const route = useRoute.getState();
  navigate({ ...route, params: { ...route.params, ...changes } }, options);
}

export function useParam(name: string): string | undefined {
  return useRoute((route) => route.params[name]);
}

export function useHref(): (view: View) => string {
  const release = useRoute((route) => route.release);
  return (view) => formatRoute(release, view);
}
