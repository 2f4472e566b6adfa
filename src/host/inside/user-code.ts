import { pathToFileURL } from "node:url";
import type { Fault } from "../../base/errors.js";
import { canonicalJson, isObject, mapValues } from "../../base/json.js";
import { namesFile, replaceAll } from "../../base/media.js";
import type { CaseSpec } from "../../suite/manifest.js";
import type { CodeRef, ModuleSpec } from "../../suite/references.js";
import { describe, isCodeRef, lookUp } from "../../suite/serialize.js";
import { AttemptAborted } from "./attempt/context.js";
import { ownNames } from "./module-globals.js";

type Exports = Record<string, unknown>;
export type UserFunction = (...args: unknown[]) => unknown;

/** `agent` is the suite or the config of another copy of the project, of which only the agent is used. */
type Root = "suite" | "config" | "agent";

interface BundleExports {
  entries: Partial<Record<Root, Exports>>;
  modules: Record<string, Exports>;
}

/** The user's suite, config and modules, as this host imported them. */
export class UserCode {
  readonly #roots: Partial<Record<Root, unknown>>;
  readonly #modules: BundleExports["modules"];
  readonly #bundle: string | undefined;

  private constructor({ entries, modules }: BundleExports, bundle: string | undefined) {
    this.#bundle = bundle;
    this.#roots = mapValues(entries, (all) => exported(all, "default"));
    this.#modules = modules;
  }

  static async load(bundle: string | undefined): Promise<UserCode> {
    return new UserCode(bundle ? await import(pathToFileURL(bundle).href) : { entries: {}, modules: {} }, bundle);
  }

  describe(root: "suite" | "config"): unknown {
    if (this.#bundle && this.#roots[root] !== undefined)
      return describe(this.#roots[root], root, ownNames(this.#bundle));
    const helper = root === "suite" ? "defineSuite" : "defineConfig";
    throw new Error(`It has no default export. Write: export default ${helper}({ ... })`);
  }

  /** The runner's cases come from another host's import. Code of a case must belong to the same case here. */
  lookUp(ref: CodeRef, testCase?: CaseSpec): unknown {
    const [root, field, index] = ref.$code;
    if (testCase && root === "suite" && field === "cases" && index !== undefined) {
      const own = lookUp(this.#roots, { ...ref, $code: [root, field, index] });
      const turns = isObject(own) ? (own.turns ?? (own.input === undefined ? [] : [own.input])) : undefined;
      // The runner has turned the paths of files into references.
      const comparable = (given: unknown): string => canonicalJson(replaceAll(given, namesFile, () => null));
      if (comparable(turns) !== comparable(testCase.turns)) throw unstableCases();
    }
    return lookUp(this.#roots, ref);
  }

  functionOf(ref: CodeRef | ModuleSpec, testCase?: CaseSpec): UserFunction {
    if (isCodeRef(ref)) return this.lookUp(ref, testCase) as UserFunction;
    const exports = this.#modules[ref.module];
    const found = exported(exports, ref.export);
    if (typeof found === "function") return found as UserFunction;
    const names = Object.keys(exports ?? {}).filter((name) => typeof exports?.[name] === "function");
    const others = names.length > 0 ? ` Set "export" to one that it has: ${names.join(", ")}.` : "";
    throw new Error(`${ref.module} exports no function as "${ref.export}".${others}`);
  }
}

/** A compiled CommonJS module keeps its exports one level further in. */
function exported(exports: Exports | undefined, name: string): unknown {
  const inner = exports?.default;
  return isObject(inner) && inner.__esModule ? inner[name] : exports?.[name];
}

function unstableCases(): AttemptAborted {
  const halt: Fault = {
    code: "suite.unstable-cases",
    message: "The suite builds other cases each time it is imported, so their checks cannot be told apart.",
    hint: "Give the cases a fixed order and content: seed any randomness, and keep the time out of them.",
  };
  return new AttemptAborted({ status: "error", reason: halt.message, halt });
}
