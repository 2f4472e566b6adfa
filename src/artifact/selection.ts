import type { Chaos } from "../gateway/index.js";
import type { RuleName } from "../stats/types.js";
import { INJECTED_FAULTS, type InjectedFault } from "../trace/types.js";

/** What to run and how. A resumed run remembers these. */
export interface RunSelection {
  /** Files, folders or suites' names. Default: every suite of the project. */
  suites?: string[];
  /** Only cases with one of these names; `*` stands for any text. */
  cases?: string[];
  /** Only cases with one of these tags. */
  tags?: string[];
  /** Default: the suite's. */
  repeats?: number;
  /** Default: the suite's. */
  concurrency?: number;
  /** In USD, for all suites together. Default: none. */
  budget?: number;
  /** One of the config's `environments`. */
  env?: string;
  /** One of the config's `profiles`. */
  profile?: string;
  /** Where to copy the artifact: a file, or a folder for `<suite>.json`. */
  report?: string;
  /** The run to gate against: a file, an id or `last`, or a folder of `<suite>.json`. */
  baseline?: string;
  /** Reuses the baseline's replies for as long as the agent sends the same requests, and so judges only the change. */
  changed?: boolean;
  /** A run whose replies this plain run reuses in the same way: a file, an id or `last`, or a folder of `<suite>.json`. */
  reuse?: string;
  /** In days: no older reply is reused. Default: 8. */
  maxReplyAge?: number;
  /** After a red gate, searches for its cause with what is left of the budget. */
  why?: boolean;
  /** Default: `sequential`, or `strict` in a replay. */
  rule?: RuleName;
  /** Writes cassettes to this folder or, with `true`, to `cassettes` beside each suite. */
  record?: string | true;
  /** Answers every call from cassettes, with no key and no network. */
  replay?: string | true;
  /** The share of the agent's model calls that fail on purpose. */
  chaos?: number;
  chaosSeed?: number;
  /** Default: all of them. */
  chaosFailures?: InjectedFault[];
  /** Also runs each case's `variants`. */
  metamorphic?: boolean;
  /** Tools that may write answer from a stub. Default: the suite's. */
  shadow?: boolean;
  /** Lets a shadow run have an agent that the gateway cannot see, whose writes then really happen. */
  allowUnobserved?: boolean;
  /** Where attempts run: on workers with these labels, such as `pool=dev`, on `any`, or `local`. Default: the config's. */
  nodes?: string;
  /** Also runs this machine's cases about data subjects. `false` leaves them out with a warning. Default: in silence. */
  privateCases?: boolean;
}

export function chaosOf({ chaos: rate, chaosSeed: seed = 0, chaosFailures }: RunSelection): Chaos | undefined {
  // In a fixed order, so that the faults do not depend on how the list was typed.
  const failures = INJECTED_FAULTS.filter((failure) => chaosFailures?.includes(failure) ?? true);
  return rate === undefined ? undefined : { rate, seed, failures };
}

export function kindOf({ replay, chaos }: RunSelection): { replayed: boolean; chaos: boolean } {
  return { replayed: replay !== undefined, chaos: chaos !== undefined };
}
