/** The heavy half of the library, which `index.ts` loads on use. */
export { run } from "./run/run.js";
export { readRun } from "./run/store.js";
