/** `run --reuse <run>`: a plain run, in which each attempt follows the one of the same number. */
import { resolve } from "node:path";
import { type Fault, StillpassError } from "../base/errors.js";
import { type Executor, following } from "../engine/index.js";
import { isWithheld } from "../gateway/index.js";
import type { Baseline } from "./baseline.js";
import { findBaselines, isReportFolder, type Warner } from "./find-baseline.js";

const KEPT_LIVE = { kind: "withheld", by: "an earlier attempt that could not be followed to its end" } as const;

/** For each suite, the run whose replies it reuses. A suite without one runs live. */
export async function runsToReuse(
  reference: string,
  suites: string[],
  cwd: string,
  warner: Warner,
): Promise<(Baseline | undefined)[]> {
  const usable = (found: Baseline | undefined, suite: string): Baseline | undefined =>
    hasReplies(found, suite, warner) ? found : undefined;
  if (!isReportFolder(resolve(cwd, reference))) {
    const own = { warn: (fault: Fault) => fault.code !== "baseline.new-suite" && warner.warn(fault) };
    const found = await findBaselines(reference, suites, cwd, own);
    return suites.map((suite, index) => usable(found[index], suite));
  }
  const runs: (Baseline | undefined)[] = [];
  for (const suite of suites) {
    try {
      runs.push(usable((await findBaselines(reference, [suite], cwd, warner))[0], suite));
    } catch (thrown) {
      // A suite that is new, or whose last baseline came out unfit, must still get its next one.
      if (!StillpassError.is(thrown) || !["baseline.not-found", "baseline.unfit"].includes(thrown.code)) throw thrown;
      warner.warn({ code: "baseline.no-replies", message: `"${suite}" runs live. ${thrown.faults[0]?.message}` });
      runs.push(undefined);
    }
  }
  return runs;
}

/** Without any reply to the agent itself, a run's attempts cannot be told from those of an agent that the gateway does not see. */
export function hasReplies(baseline: Baseline | undefined, suite: string, warner: Warner): boolean {
  for (const { attempts } of baseline?.stored.cases() ?? [])
    if (attempts.some(({ replies, requests }) => replies && requests?.length)) return true;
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
      // To run only the attempts with a masked reply again, or a case until it has none, would make such replies rarer
      // with each renewal.
      if (attempts.some(({ replies, reuse }) => reuse?.touch?.by === KEPT_LIVE.by || isWithheld(replies)))
        return { note: { touch: KEPT_LIVE } };
      return { earlier: attempts.find((attempt) => attempt.repeat === repeat && attempt.status !== "error") };
    },
    maxReplyDays,
  );
}
