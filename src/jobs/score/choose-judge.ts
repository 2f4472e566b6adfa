/** Whose jobs are graded, and by which judge. */
import { usageError } from "../../base/errors.js";
import type { LoadedSuite } from "../../loader/index.js";
import type { Db } from "../../store/schema.js";
import { hasPassMark } from "../../suite/criteria.js";
import type { CheckSpec } from "../../suite/manifest.js";
import { listKnown, suggest } from "../../suite/spelling.js";
import { agentsWithJobs } from "../queries.js";

export async function chooseAgent(db: Db, named: string | undefined): Promise<string> {
  const agents = (await agentsWithJobs(db)).map(({ agent }) => agent);
  const [only, another] = named === undefined ? agents : agents.filter((agent) => agent === named);
  if (agents.length === 0) throw usageError("job.not-found", "This project has no job yet.");
  if (another)
    throw usageError("jobs.which-agent", "Several agents have jobs.", {
      hint: `Name one with --agent. ${listKnown(agents)}`,
    });
  if (only === undefined)
    throw usageError("job.not-found", `The agent "${named}" has no job.`, { hint: suggest(named ?? "", agents) });
  return only;
}

/** A judge of a whole suite. One of a single case says nothing about other inputs. */
export function chooseJudge(suites: LoadedSuite[], agent: string, named: string | undefined): [LoadedSuite, CheckSpec] {
  const judges = suites.flatMap((suite) =>
    suite.spec.checks.filter(({ run }) => "judge" in run).map((check): [LoadedSuite, CheckSpec] => [suite, check]),
  );
  const chosen = judges.filter(([, { name }]) => named === undefined || name === named);
  const fitting = chosen.filter(([, { run }]) => "judge" in run && hasPassMark(run.judge));
  if (chosen[0] && fitting.length === 0) {
    const message = `The judge "${chosen[0][1].name}" has no pass mark, so it would pass every job.`;
    throw usageError("jobs.no-judge", message, { hint: "Give one of its scales a passAt." });
  }
  const [first] = fitting;
  if (first && fitting.every(([, { hash }]) => hash === first[1].hash)) return first;
  const known = listKnown(judges.map(([suite, check]) => `${check.name} of ${suite.spec.name}`));
  if (first)
    throw usageError("jobs.which-judge", "Several judges fit.", { hint: `Name one with --judge or --suite. ${known}` });
  const message = `No suite of the agent "${agent}" has a judge${named === undefined ? "" : ` "${named}"`} among its checks.`;
  throw usageError("jobs.no-judge", message, {
    hint: judges.length > 0 ? known : "Add one, or name another suite with --suite.",
  });
}
