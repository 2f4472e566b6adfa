import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Problem, RunSelection, StoredRun } from "../artifact/index.js";
import type { ExitCode, Fault } from "../base/errors.js";
import { usageError } from "../base/errors.js";
import type { ExperimentListener } from "../engine/index.js";
import type { WorkspaceListener } from "../loader/index.js";
import { LOCAL } from "../suite/options/fleet.js";
import { INJECTED_FAULTS } from "../trace/types.js";

export interface RunListener extends ExperimentListener, WorkspaceListener {
  /** With the suites' names, before anything is spent. What it throws ends the command. */
  onLoaded?(suites: string[]): void;
  onEnd?(run: StoredRun): void;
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
  "changed",
  "maxReplyAge",
  "why",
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
  const reuse = options.reuse && ifPath(options.reuse);
  const report = options.report && resolve(cwd, options.report) + (/[\\/]$/.test(options.report) ? "/" : "");
  const selection = {
    ...Object.fromEntries(AS_GIVEN.map((key) => [key, options[key]])),
    suites,
    report,
    baseline,
    reuse,
    record,
    replay,
  };
  const given = Object.entries(selection).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value !== undefined,
  );
  return Object.fromEntries(given);
}

const LIMITS = { repeats: 1000, concurrency: 1024 };

export function checkSelection(selection: RunSelection): void {
  const { repeats, concurrency, budget, rule, baseline } = selection;
  checkModes(selection);
  checkReuse(selection);
  for (const [name, value] of [
    ["repeats", repeats],
    ["concurrency", concurrency],
  ] as const) {
    if (value === undefined || (Number.isInteger(value) && value >= 1 && value <= LIMITS[name])) continue;
    throw usageError("usage.option-value", `--${name} must be a whole number from 1 to ${LIMITS[name]}, not ${value}.`);
  }
  if (budget !== undefined && !(budget > 0 && budget < Infinity)) {
    throw usageError("usage.option-value", `--budget must be an amount in USD above 0, such as 2.50, not ${budget}.`);
  }
  if (selection.why && (baseline === undefined || budget === undefined))
    throw usageError(
      "usage.missing-option",
      "--why needs --baseline, and --budget for the gate and the search together.",
    );
  if (rule !== undefined && baseline === undefined)
    throw usageError("usage.missing-option", "--rule needs --baseline.");
}

function checkReuse(selection: RunSelection): void {
  const { changed, reuse, baseline, rule, maxReplyAge } = selection;
  if (changed && baseline === undefined) throw usageError("usage.missing-option", "--changed needs --baseline.");
  if (maxReplyAge !== undefined && !changed && reuse === undefined)
    throw usageError("usage.missing-option", "--max-reply-age needs --changed or --reuse.");
  if (maxReplyAge !== undefined && !(maxReplyAge > 0))
    throw usageError("usage.option-value", `--max-reply-age must be a number of days above 0, not ${maxReplyAge}.`);
  if (reuse !== undefined && baseline !== undefined)
    conflict("--reuse makes a baseline, and --baseline gates against one.", "To gate on its replies, use --changed.");
  if (changed && (rule ?? "sequential") !== "sequential")
    conflict("--changed works only with the sequential rule.", "Leave --rule out.");
  const other = (["record", "replay", "chaos", "metamorphic"] as const).find((key) => selection[key]);
  if (other && (changed || reuse !== undefined))
    conflict(`--${changed ? "changed" : "reuse"} and --${other} exclude each other.`, "Make two runs.");
}

function conflict(message: string, hint: string): never {
  throw usageError("usage.conflicting-options", message, { hint });
}

function checkModes(selection: RunSelection): void {
  const { record, replay, baseline, rule, chaos, chaosSeed, chaosFailures, nodes } = selection;
  if (record && replay) conflict("--record and --replay exclude each other.", "Record first, then replay.");
  if ((record || replay) && nodes !== undefined && nodes !== LOCAL)
    conflict(`--${record ? "record" : "replay"} runs on this machine, where the cassettes are.`, "Leave --nodes out.");
  if (selection.why && (replay || chaos !== undefined))
    conflict(
      `--why runs the live agent, so it cannot explain a gate with --${replay ? "replay" : "chaos"}.`,
      "Leave one out.",
    );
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

export interface RunOutcome {
  /** One for each suite that ran. */
  runs: StoredRun[];
  /** What fails a gate, or leaves no answer. */
  problems: Problem[];
  exitCode: ExitCode;
  /** The files that `report` asked for. */
  created: string[];
  /** With `why`: what is left of the budget. */
  whyBudgetUsd?: number;
  warnings: Fault[];
}
