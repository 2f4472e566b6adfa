import { usageError } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import { timeWords } from "../../base/time.js";
import { countHeld, HOLD_SCOPES, type Hold, listHolds } from "../../jobs/governance/holds.js";
import { placeHold, releaseHold } from "../../jobs/governance/place-hold.js";
import { oneLine, table } from "../../report/terminal/styles.js";
import { withProject } from "../../store/project.js";
import { demand } from "../../store/roles.js";
import type { CommandOutcome, Output } from "../output.js";
import { subjectFrom } from "../stdin.js";

type HoldFlags = Partial<Record<Hold["scope"], string | true>> & { reason: string };

const scopeWords = ({ scope, value }: Hold): string =>
  scope === "all" ? "all jobs" : `${scope} ${oneLine(value, 60)}`;

export async function place(flags: HoldFlags, output: Output): Promise<CommandOutcome> {
  const [scope, another] = HOLD_SCOPES.filter((one) => flags[one] !== undefined);
  if (!scope || another) {
    const message = `A hold needs exactly one of ${HOLD_SCOPES.map((one) => `--${one}`).join(", ")}.`;
    throw usageError(scope ? "usage.conflicting-options" : "usage.missing-option", message);
  }
  const reason = flags.reason.trim();
  if (reason === "") throw usageError("usage.option-value", "--reason must hold some text.");
  const given = scope === "all" ? "" : String(flags[scope]);
  const value = scope === "subject" ? await subjectFrom(given) : given;
  return withProject(process.cwd(), async (project) => {
    const hold = await placeHold(project, { scope, value, reason });
    const jobs = await countHeld(project.db, hold);
    output.print([`Placed ${hold.id} on ${scopeWords(hold)}. It covers ${plural(jobs, "job")} now.`]);
    if (jobs === 0) output.warn({ code: "hold.no-jobs", message: "No job fits it yet.", hint: "Letter case counts." });
    return { result: { ...hold, jobs } };
  });
}

export function list(output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    demand(project, "content", "Listing holds");
    const counted = async (hold: Hold): Promise<Hold & { jobs: number }> => ({
      ...hold,
      jobs: await countHeld(project.db, hold),
    });
    const holds = await Promise.all((await listHolds(project.db)).map(counted));
    const titles = ["hold", "on", "jobs", "placed", "by", "reason"].map((title) => output.styler("dim", title));
    const rows = holds.map((hold) => [
      hold.id,
      scopeWords(hold),
      String(hold.jobs),
      timeWords(hold.at),
      oneLine(hold.actor, 30),
      oneLine(hold.reason, 80),
    ]);
    output.print(rows.length > 0 ? table([titles, ...rows]) : ["No hold stands."]);
    return { result: holds };
  });
}

export function release(id: string, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const hold = await releaseHold(project, id);
    output.print([`Released ${hold.id}. An erasure that it stopped must be asked for again.`]);
    return { result: hold };
  });
}
