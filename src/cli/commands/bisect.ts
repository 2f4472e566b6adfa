import { bisect as findCommit } from "../../bisect/bisect.js";
import type { BisectOptions } from "../../bisect/options.js";
import type { CommandOutcome, Output } from "../output.js";
import { type SearchReportFlags, searchCommand } from "../search-reports.js";

interface BisectFlags extends Omit<BisectOptions, "cases" | "tags" | "budgetUsd">, SearchReportFlags {
  case?: string[];
  tag?: string[];
  budget?: number;
}

export function bisect(suite: string | undefined, flags: BisectFlags, output: Output): Promise<CommandOutcome> {
  return searchCommand(flags, output, (listener) =>
    findCommit({ ...flags, ...listener, suite, cases: flags.case, tags: flags.tag, budgetUsd: flags.budget }),
  );
}
