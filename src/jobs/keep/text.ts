/** What the terminal and the console both say of a kept case. */
import { plural } from "../../base/text.js";
import { shellWord } from "../../report/terminal/styles.js";
import type { KeepResult } from "./keep.js";

export function labelWords({ label, failed, scored, attempts }: NonNullable<KeepResult["outcome"]>): string {
  if (attempts.length === 0) return label;
  const unscored = attempts.length > scored ? `; ${attempts.length - scored} more went unscored` : "";
  return `${label} (failed ${failed} of ${plural(scored, "attempt")}${unscored})`;
}

export function planWords({ limits, steps }: KeepResult): string {
  if (!limits) return steps ? "A flow is not run again." : "It would not be reproduced.";
  return `It would first run ${plural(limits.repeats, "time")} against the live model, shadowed, for at most $${limits.budget.toFixed(limits.budget < 0.01 ? 4 : 2)} each.`;
}

export const CASSETTE_WORDS =
  "It holds that attempt's prompts, tool results and answers. The job's prompts and results are shown here.";

export function adviceFor({ outcome, private: isPrivate }: KeepResult): string[] {
  const byLabel = {
    regression: "It fails until the agent is fixed. With mustPass, so does every run of it.",
    flaky:
      outcome?.scored === 1
        ? "One attempt cannot tell a regression from a flaky failure."
        : "Flaky cases are best kept in a suite of their own, with a lower threshold.",
    "not reproduced": "It passes today, so it shows nothing of the failure. Does its expect say what went wrong?",
    "not run": "",
  };
  const place = isPrivate
    ? "It stays on this machine, outside git, and runs only in a plain local run."
    : "Read it before you commit it.";
  return [byLabel[outcome?.label ?? "not run"], place].filter(Boolean);
}

export function replayCommand({ suite, name, outcome }: KeepResult): string | undefined {
  return outcome?.cassette ? `stillpass run ${shellWord(suite)} --case ${shellWord(name)} --replay` : undefined;
}
