/** `run --reuse <run>`: a plain run, in which each attempt follows the one of the same number. */
import { resolve } from "node:path";
import { type Fault, StillpassError } from "../base/errors.js";
import { type Executor, following } from "../engine/index.js";
import { hasEveryReply } from "../gateway/index.js";
import type { Baseline } from "./baseline.js";
import { findBaselines, isReportFolder, type Warner } from "./find-baseline.js";

/** For each suite, the run whose replies it reuses. A suite without one runs live. */
export async function runsToReuse(
  reference: string,
  suites: string[],
  cwd: string,
  warner: Warner,
): Promise<(Baseline | undefined)[]> {
  const own = { warn: (fault: Fault) => fault.code !== "baseline.new-suite" && warner.warn(fault) };
  const found = await findBaselines(reference, suites, cwd, own).catch((thrown) => {
    // Every suite may have been renamed, and must still get its first baseline.
    if (StillpassError.is(thrown) && thrown.code === "baseline.not-found" && isReportFolder(resolve(cwd, reference)))
      return [];
    throw thrown;
  });
  return suites.map((suite, index) => (hasReplies(found[index], suite, warner) ? found[index] : undefined));
}

/** Without any reply, a run's attempts cannot be told from those of an agent that the gateway does not see. */
export function hasReplies(baseline: Baseline | undefined, suite: string, warner: Warner): boolean {
  for (const { attempts } of baseline?.stored.cases() ?? []) if (attempts.some(({ replies }) => replies)) return true;
  const cause = baseline ? "its baseline holds no replies" : "it has no earlier run there";
  const hint = baseline && "A baseline holds them if the gateway saw its model calls, unless 0.1.0 or --chaos made it.";
  warner.warn({ code: "baseline.no-replies", message: `"${suite}" runs live, since ${cause}.`, hint });
  return false;
}

export function renewing({ stored, cases }: Baseline, hosts: Executor, maxReplyDays: number | undefined): Executor {
  const places = new Map(cases.map(({ name, inputHash }, index) => [name, { index, inputHash }]));
  return following(
    hosts,
    ({ case: { name, inputHash }, repeat }) => {
      const place = places.get(name);
      const [{ attempts = [] } = {}] = place?.inputHash === inputHash ? stored.cases([place.index]) : [];
      // To run only the attempts with a masked reply again would make such replies rarer with each renewal.
      if (!attempts.every(({ replies }) => hasEveryReply(replies))) return undefined;
      return { earlier: attempts.find((attempt) => attempt.repeat === repeat && attempt.status !== "error") };
    },
    maxReplyDays,
  );
}
