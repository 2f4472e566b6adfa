import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { StoredRun } from "../artifact/format.js";
import { type Fault, usageError } from "../base/errors.js";
import type { Chaos } from "../gateway/steps/chaos.js";
import type { RuleName } from "../stats/types.js";
import { LOCAL } from "../suite/options/fleet.js";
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

export interface Progress {
  suite: string;
  /** `planned` grows when a rule asks for more. */
  planned: number;
  done: number;
  failed: number;
  unscored: number;
  /** Why the latest unscored attempt was, masked. */
  lastError?: string;
  /** `null` while unknown. */
  spentUsd: number | null;
  /** Lower than the suite's while a provider limits the rate. */
  concurrency: number;
}

export interface RunListener {
  /** With the suites' names, before anything is spent. What it throws ends the command. */
  onLoaded?(suites: string[]): void;
  onStart?(run: { id: string; suite: string; cases: number; resumed: number }): void;
  /** After every attempt. The object is reused. */
  onProgress?(progress: Readonly<Progress>): void;
  onEnd?(run: StoredRun): void;
  /** What the user's code printed, masked. */
  onPrint?(text: string): void;
  onWarning?(warning: Fault): void;
}

export interface RunOptions extends RunSelection, RunListener {
  /** Default: the process's working folder. */
  cwd?: string;
  /** Continues a run, by its id, or the last one. */
  resume?: string | true;
  /** Stops the run, and leaves it resumable. */
  signal?: AbortSignal;
}

const AS_GIVEN = [
  "cases",
  "tags",
  "repeats",
  "concurrency",
  "budget",
  "env",
  "profile",
  "rule",
  "chaos",
  "chaosSeed",
  "chaosFailures",
  "metamorphic",
  "shadow",
  "allowUnobserved",
  "nodes",
  "privateCases",
] as const;

/** Only what was given, with paths that hold from any folder. */
export function selectionOf(options: RunOptions, cwd: string): RunSelection {
  const [record, replay] = [options.record, options.replay].map((folder) =>
    typeof folder === "string" ? resolve(cwd, folder) : folder || undefined,
  );
  const ifPath = (name: string): string => (existsSync(resolve(cwd, name)) ? resolve(cwd, name) : name);
  const suites = options.suites?.map(ifPath);
  const baseline = options.baseline && ifPath(options.baseline);
  const report = options.report && resolve(cwd, options.report) + (/[\\/]$/.test(options.report) ? "/" : "");
  const selection = {
    ...Object.fromEntries(AS_GIVEN.map((key) => [key, options[key]])),
    suites,
    report,
    baseline,
    record,
    replay,
  };
  const given = Object.entries(selection).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value !== undefined,
  );
  return Object.fromEntries(given);
}

const MOST = { repeats: 1000, concurrency: 1024 };

export function checkSelection(selection: RunSelection): void {
  const { repeats, concurrency, budget, rule, baseline } = selection;
  checkModes(selection);
  for (const [name, value] of [
    ["repeats", repeats],
    ["concurrency", concurrency],
  ] as const) {
    if (value === undefined || (Number.isInteger(value) && value >= 1 && value <= MOST[name])) continue;
    throw usageError("usage.option-value", `--${name} must be a whole number from 1 to ${MOST[name]}, not ${value}.`);
  }
  if (budget !== undefined && !(budget > 0 && budget < Infinity)) {
    throw usageError("usage.option-value", `--budget must be an amount in USD above 0, such as 2.50, not ${budget}.`);
  }
  if (rule !== undefined && baseline === undefined)
    throw usageError("usage.missing-option", "--rule needs --baseline.");
}

function checkModes(selection: RunSelection): void {
  const { record, replay, baseline, rule, chaos, chaosSeed, chaosFailures, nodes } = selection;
  const conflict = (message: string, hint: string): never => {
    throw usageError("usage.conflicting-options", message, { hint });
  };
  if (record && replay) conflict("--record and --replay exclude each other.", "Record first, then replay.");
  if ((record || replay) && nodes !== undefined && nodes !== LOCAL)
    conflict(`--${record ? "record" : "replay"} runs on this machine, where the cassettes are.`, "Leave --nodes out.");
  if (record && chaos !== undefined)
    conflict("--record does not keep injected faults.", "Record without --chaos; a replay can have it.");
  if (baseline !== undefined && (record ? rule !== "strict" : replay && rule !== undefined && rule !== "strict")) {
    conflict(
      "A recording holds a fixed number of attempts, and only the strict rule asks for no more.",
      "Add --rule strict.",
    );
  }
  if ((chaos === undefined) !== (chaosSeed === undefined) || (chaosFailures && chaos === undefined)) {
    throw usageError(
      "usage.missing-option",
      "--chaos and --chaos-seed come together, so that the run can be repeated.",
      { hint: "For example: --chaos 0.2 --chaos-seed 7" },
    );
  }
  if (chaos !== undefined && !(chaos > 0 && chaos <= 1))
    throw usageError("usage.option-value", `--chaos must be a share above 0 and at most 1, such as 0.2, not ${chaos}.`);
  if (chaosSeed !== undefined && !Number.isSafeInteger(chaosSeed))
    throw usageError("usage.option-value", `--chaos-seed must be a whole number, not ${chaosSeed}.`);
  const unknown = chaosFailures?.find((failure) => !INJECTED_FAULTS.includes(failure));
  if (unknown !== undefined)
    throw usageError("usage.option-value", `--chaos-failures takes ${INJECTED_FAULTS.join(", ")}, not "${unknown}".`);
}

export function chaosOf({ chaos: rate, chaosSeed: seed = 0, chaosFailures }: RunSelection): Chaos | undefined {
  // In a fixed order, so that the faults do not depend on how the list was typed.
  const failures = INJECTED_FAULTS.filter((failure) => chaosFailures?.includes(failure) ?? true);
  return rate === undefined ? undefined : { rate, seed, failures };
}

export function kindOf({ replay, chaos }: RunSelection): { replayed: boolean; chaos: boolean } {
  return { replayed: replay !== undefined, chaos: chaos !== undefined };
}
