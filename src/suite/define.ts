/** What suite files import. Every host loads this, so it imports only types. */

import type { InputFile } from "../base/media.js";
import type { Untyped } from "./agent-call.js";
import type { Config } from "./options/config.js";
import type { CheckFunction, CodeCheck, Judge, Suite } from "./types.js";

/** Types a suite: its cases and checks follow the agent's input and output, and the result of `setup`. */
export function defineSuite<Input = Untyped, Output = Untyped, State = Untyped>(
  suite: Suite<Input, Output, State>,
): Suite<Input, Output, State> {
  return suite;
}

/** Types the default export of `stillpass.config.ts`. */
export function defineConfig(config: Config): Config {
  return config;
}

/** An image or a document in a case. The path starts at the suite's folder, and the agent gets an `InputFile`. */
export function file(path: string): InputFile {
  return { $file: path } as unknown as InputFile;
}

/** A check that asks a model whether the answer meets each of its criteria. */
export function judge(definition: Judge): { judge: Judge } {
  return { judge: definition };
}

/** A named check. `run` returns a boolean, or `{ passed, score, reason, metrics }` with one of the first two. */
export function check<Input = Untyped, Output = Untyped, State = Untyped>(
  name: string,
  run: CheckFunction<Input, Output, State>,
): CodeCheck<Input, Output, State>;
/**
 * Not for calling. TypeScript types a nested call last only if one of its overloads is generic and returns a function.
 * Without this one, a check would be typed before its suite's agent and `setup` are, and see only `any`.
 */
export function check<Never extends never>(never: Never): () => Never;
export function check(name: string, run?: CheckFunction): unknown {
  return { name, run };
}
