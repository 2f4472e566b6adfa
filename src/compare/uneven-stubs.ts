/**
 * The default stub tells a model nothing, so it fails an agent whose tool was one that reads. Where it answers on one
 * arm alone, as after a tool is renamed, added or marked read-only, the verdict may measure the stub and not the change.
 */
import { DEFAULT_STUB } from "../gateway/index.js";
import { isNamed } from "../trace/frameworks.js";
import type { Trace } from "../trace/types.js";

/** What an arm's attempts have shown of its tools. */
export class ArmTools {
  readonly #listed: readonly string[];
  readonly #offered = new Set<string>();
  readonly #ran = new Set<string>();
  readonly #defaulted = new Set<string>();

  /** @param listed The tools that the arm's own tree lets run in a shadow run. */
  constructor(listed: readonly string[]) {
    this.#listed = listed;
  }

  /** Returns the tools that the default stub answered for in this trace. */
  note(trace: Trace | null): string[] {
    const defaulted = new Set<string>();
    for (const step of trace?.steps ?? []) {
      if (step.kind === "model") for (const tool of step.offered ?? []) this.#offered.add(tool);
      else if (step.kind === "request" || step.status !== "succeeded") continue;
      else if (!step.stubbed) this.#ran.add(step.name);
      else if (step.result === DEFAULT_STUB) defaulted.add(step.name);
    }
    for (const tool of defaulted) this.#defaulted.add(tool);
    return [...defaulted].sort();
  }

  /** For a tool that is stubbed on this arm. It is even if the other arm met the same stub, or would have. */
  isUneven(tool: string, other: ArmTools): boolean {
    if (this.#listed.some((name) => isNamed(tool, name))) return true;
    return !other.#defaulted.has(tool) && (!other.#offered.has(tool) || other.#ran.has(tool));
  }
}
