const CONTROLS = 'button, a[href], [role=option], [role=menuitem], [data-backdrop]';

function controlOf({ target }: Event): Element | null {
  const isOurs = target instanceof Element && !target.closest('.monaco-editor');
  return isOurs ? target.closest(CONTROLS) : null;
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Makes a double click, or a held Enter, press a control once. The first press often puts something
 * else under the pointer, so the second is dropped wherever it lands. Only a control that is marked
 * `data-repeats`, such as "next", takes every press.
 */
export function startSinglePresses(): () => void {
  let first: Element | null = null;
  const onMouse = (event: MouseEvent): void => {
    // A click by keyboard has no count.
    if (event.detail === 0) return;
    const control = controlOf(event);
    if (event.detail === 1) first = control;
    else if (control !== first || control?.hasAttribute('data-repeats') === false) swallow(event);
  };
  const onKey = (event: KeyboardEvent): void => {
    if (!event.repeat || event.key !== 'Enter') return;
    const control = controlOf(event);
    const isField = event.target instanceof HTMLInputElement;
    if (control ? !control.hasAttribute('data-repeats') : isField) swallow(event);
  };
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  for (const type of ['mousedown', 'click', 'dblclick'] as const)
    addEventListener(type, onMouse, options);
  addEventListener('keydown', onKey, options);
  return () => listening.abort();
}
