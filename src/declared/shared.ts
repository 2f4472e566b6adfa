/** What the declared agents of one thread have in common, whichever copy of the library made them. */
import type { Alteration } from "../suite/options/alteration.js";
import type { Config, Provider } from "../suite/options/config.js";
import type { HookFunction, ResolvedPolicy } from "../suite/options/policy.js";

export type LivePolicy = ResolvedPolicy<HookFunction>;

export type GivenConfig = Pick<Config, "policy" | "providers"> | string | URL;

/** The environment in which an agent runs: production, or one attempt of a suite. */
export interface DeclaredAgentEnv {
  policy: LivePolicy;
  providers: Record<string, Provider>;
  /** By provider, where the script that stands in for it answers. */
  scriptUrls?: Record<string, string>;
  /** `agent` names the suite's own, into which a delegate is folded. */
  alteration?: Alteration & { agent: string | undefined };
  /** Set in a shadow run. */
  shadow?: {
    /** For each model call. They tell the gateway that writes are stubbed here. */
    headers: Record<string, string>;
    /** What answers this call. Missing if the tool runs, as its definition or the suite may allow. */
    stubFor(tool: string, declaredSafe: boolean, args: unknown): ((args: unknown) => unknown) | undefined;
    /** Marks a call in the trace as one that the shadow run kept from running. */
    noteDenial(tool: string, args: unknown, error: string): void;
  };
}

interface Shared {
  /** A host's, which outranks `config`. */
  hostSetting?: () => DeclaredAgentEnv;
  config?: { given?: GivenConfig; setting?: DeclaredAgentEnv };
}

const KEY = Symbol.for("stillpass.declared.shared");
const holder = globalThis as { [KEY]?: Shared };
holder[KEY] ??= {};

export const shared: Shared = holder[KEY];
