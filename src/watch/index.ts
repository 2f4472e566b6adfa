/** `run --watch`. Other folders import only from here. */
export type { WaitingState } from "./rounds.js";
export { Watch } from "./watch.js";
export type { HeldRun } from "./watched-suite.js";
