export const SAMPLE_VARIABLE = 'WAYBILL_TEST_SAMPLE';

/** The folder that the global setup wrote the sample to. Every test shares it, so none may change it. */
export function samplePath(): string {
  const path = process.env[SAMPLE_VARIABLE];
  if (path === undefined) throw new Error('The global setup has not written the sample.');
  return path;
}
