/** How the trace ids of an eval's requests to a URL agent begin. `record()` and the intake make no job of those. */
export const EVAL_TRACE = "5711fa55e7a1";
