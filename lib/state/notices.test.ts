import { afterEach, describe, expect, it } from 'vitest';
import { dismissFailures, endCause, toast, useToasts } from './notices';

const shown = (): string[] => useToasts.getState().toasts.map(({ text }) => text);
afterEach(() => useToasts.setState({ toasts: [] }));

describe('bad news', () => {
  it('about an attempt goes when a later one succeeds', () => {
    toast('No signer', 'danger');
    toast('No copy', 'danger');
    expect(shown()).toEqual(['No signer', 'No copy']);
    toast('Copied');
    expect(shown()).toEqual(['Copied']);
  });

  it('with a cause stays for just as long, even when it is told again without one', () => {
    toast('Storage is full', 'danger', { cause: 'unstored-work' });
    toast('Storage is full', 'danger');
    dismissFailures();
    endCause('unstored-spec');
    expect(shown()).toEqual(['Storage is full']);
    endCause('unstored-work');
    expect(shown()).toEqual([]);
  });
});
