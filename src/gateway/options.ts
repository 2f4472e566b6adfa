import type { Masker } from "../base/mask.js";
import type { MediaFolder } from "../base/media-folder.js";
import type { Variables } from "../base/variables.js";
import type { Upstream } from "../suite/models/providers.js";
import type { AccessSpec } from "../suite/options/access.js";
import type { Alteration } from "../suite/options/alteration.js";
import type { Price } from "../suite/types.js";
import type { Budget } from "./budget.js";
import type { CassetteStore } from "./cassette/store.js";
import type { MeterListener } from "./meter.js";
import type { CallLogOptions } from "./reuse/call-log.js";
import type { Chaos } from "./steps/chaos.js";
import type { Undo } from "./undo.js";

export interface GatewayOptions {
  upstreams: readonly Upstream[];
  env: Variables;
  masker: Masker;
  budget: Budget;
  listener: MeterListener;
  prices: Record<string, Price>;
  models: Record<string, string>;
  maxModelCalls: number;
  /** The tools that the suite names, in its checks or its access lists. */
  namedTools?: string[];
  /** Where the images and documents of traces go. */
  media?: MediaFolder;
  chaos?: Chaos;
  cassettes?: CassetteStore;
  /** Missing where no later run will read the calls. */
  log?: CallLogOptions;
  undo?: Undo;
  /** Missing when no attempt is shadowed, and nothing is withheld. */
  shadow?: ShadowOptions;
}

export interface ShadowOptions {
  access: AccessSpec | undefined;
  alteration: Alteration | undefined;
  /** Some of the attempts are shadowed, and so is a call that can be placed in none. */
  shadowing: boolean;
  /** A reply reaches the agent also where its trace is partial. */
  allowUnobserved?: boolean;
  /** The suite is being imported, and has yet to say which of the provider's other endpoints may pass. */
  importing?: true;
}

/** The names of the tools and skills that models were given so far. */
export interface Offered {
  offeredTools: Set<string>;
  offeredSkills: Set<string>;
}
