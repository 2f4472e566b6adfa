/** `stillpass/promptfoo`: what the suites that `stillpass import` writes are made of. */
export { type PromptSource, promptAgent } from "./importers/promptfoo/runtime/agent.js";
export { assertion, notImported } from "./importers/promptfoo/runtime/assertion.js";
export type { PromptProvider } from "./importers/promptfoo/runtime/models.js";
export type { Assertion } from "./importers/promptfoo/runtime/types.js";
