/** What a guard and the runner say to each other. A guard POSTs a report, and lets the call leave only on a 200. */

/** Behind a host's secret address. No provider can have this name. */
export const GUARD_PATH = "/.guard";

/** A model call that is about to go around the gateway. */
export interface BypassReport {
  /** Without its query, which may hold a key. */
  address: string;
  hasPlaceholderKey: boolean;
  /** The attempt and the phase that the calling code works for, as `writeOrigin` gives them. */
  origin: string;
}

/** A host puts a function here that gives the origin of the code that is running. A program has one origin, in a variable. */
export const CURRENT_ORIGIN = Symbol.for("stillpass.current-origin");
export type GuardGlobal = { [CURRENT_ORIGIN]?: () => string };
