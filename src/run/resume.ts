import type { RunSelection } from "../artifact/index.js";
import { findRunId, type JournalHeader, readHeader, readSpend, runFolder, runIds } from "../artifact/index.js";
import { EXIT, StillpassError, usageError } from "../base/errors.js";
import type { ExperimentContext } from "../engine/index.js";
import type { LoadedSuite } from "../loader/index.js";
import { agentChange } from "../loader/sources/index.js";

export interface Resumption {
  group: string;
  /** The journals of that command, by suite. Suites that it never reached have none. */
  headers: Map<string, JournalHeader>;
  selection: RunSelection;
  /** What all of them have used of the budget, if there is one. */
  spentUsd: number;
}

/** Attempts made under other values of these could not be told from the earlier ones. */
const FIXED = [
  "env",
  "profile",
  "rule",
  "record",
  "replay",
  "chaos",
  "chaosSeed",
  "chaosFailures",
  "metamorphic",
  "shadow",
] as const;

/** Such as "with --chaos-seed 7" for `chaosSeed`, or "without --shadow". */
export function withOption(key: string, value: unknown): string {
  const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  return value === undefined ? `without ${flag}` : value === true ? `with ${flag}` : `with ${flag} ${value}`;
}

/** Refuses to add attempts of another agent, or against another baseline, to a run. */
export async function checkResumable(
  header: JournalHeader,
  suite: LoadedSuite,
  baselineId: string | undefined,
  { root, workspace }: ExperimentContext,
): Promise<void> {
  const refuse = (cause: string, hint: string): never => {
    const message = `The run ${header.id} ${cause}.`;
    throw new StillpassError(EXIT.conflict, { code: "run.resume-mismatch", message, hint });
  };
  if (header.baselineId !== baselineId) {
    if (header.baselineId) refuse(`began against the baseline ${header.baselineId}`, "Start a new run.");
    refuse("began without a baseline", "Finish it as it began, then compare with stillpass diff.");
  }
  const change = await agentChange(runFolder(root, header.id), header, suite, workspace);
  if (change !== undefined)
    refuse(`cannot go on: ${change} has changed since its first attempts`, "Undo the change, or start a new run.");
}

/** Finds the command to resume. Its options hold, unless they are given anew. */
export async function findResumption(root: string, reference: string | true, given: RunSelection): Promise<Resumption> {
  const named = await readHeader(runFolder(root, findRunId(root, reference === true ? "last" : reference)));
  if (named.scoredFrom !== undefined) {
    throw usageError("run.not-resumable", `The run ${named.id} only scored another again.`, {
      hint: "Repeat that command.",
    });
  }
  if (named.comparison) {
    throw usageError("run.not-resumable", `The run ${named.id} is an arm of a comparison.`, {
      hint: `Go on with both arms: stillpass compare start --resume ${named.comparison.id}`,
    });
  }
  for (const key of FIXED) {
    if (given[key] === undefined || String(given[key]) === String(named.options[key])) continue;
    const message = `The run ${named.id} began ${withOption(key, named.options[key])}.`;
    throw new StillpassError(EXIT.conflict, {
      code: "run.resume-mismatch",
      message,
      hint: "Resume it as it began, or start a new run.",
    });
  }

  const headers = new Map<string, JournalHeader>();
  for (const id of runIds(root).filter((id) => id >= named.group)) {
    const header = await readHeader(runFolder(root, id)).catch(() => undefined);
    if (header?.group === named.group) headers.set(header.suite, header);
  }
  const selection = { ...named.options, ...given };
  let spentUsd = 0;
  if (selection.budget !== undefined)
    for (const { id } of headers.values()) spentUsd += await readSpend(runFolder(root, id));
  return { group: named.group, headers, selection, spentUsd };
}
