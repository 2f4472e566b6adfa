import { why as findCauses, type WhyOptions } from "../../explain/why.js";
import type { CommandOutcome, Output } from "../output.js";
import { type SearchReportFlags, searchCommand } from "../search-reports.js";

interface WhyFlags extends Omit<WhyOptions, "budgetUsd">, SearchReportFlags {
  budget?: number;
}

export function why(run: string | undefined, flags: WhyFlags, output: Output): Promise<CommandOutcome> {
  return searchCommand(flags, output, (listener) =>
    findCauses({ ...flags, ...listener, run, budgetUsd: flags.budget }),
  );
}
