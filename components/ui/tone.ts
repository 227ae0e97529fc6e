export type Tone = 'neutral' | 'accent' | 'ok' | 'warn' | 'danger' | 'other';
