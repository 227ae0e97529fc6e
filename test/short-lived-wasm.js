/** V8's flags for tests, which end before optimising DuckDB's code, or validating all of it, could pay. */
export const SHORT_LIVED_WASM = ['--wasm-tiering-budget=1000000000', '--wasm-lazy-validation'];
