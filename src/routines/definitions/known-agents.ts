import { type Fault, usageError } from "../../base/errors.js";
import { agentsWithJobs } from "../../jobs/queries.js";
import type { Project } from "../../store/project.js";
import { suggest } from "../../suite/spelling.js";
import { listFindings } from "../findings/store.js";
import { listWatched } from "../history/series.js";
import { listStops } from "../schedule/kill-switch.js";

/** The agents that the config names, and those of which the history knows anything. */
export async function knownAgents({ db, config }: Project): Promise<string[]> {
  const told = await Promise.all([listWatched(db), listFindings(db), listStops(db), agentsWithJobs(db)]);
  const judged = await db.selectFrom("anchor_checks").select("agent").distinct().execute();
  return [...new Set([...Object.keys(config.agents), ...[...told.flat(), ...judged].map(({ agent }) => agent)])].sort();
}

/**
 * Throws for a name that is surely no agent's, and returns a warning where that cannot be told. Suites are loaded only
 * for a name that the history does not know, so that the kill switch works at once and whatever is broken.
 */
export async function checkAgent(project: Project, agent: string): Promise<Fault[]> {
  const known = await knownAgents(project);
  if (known.includes(agent)) return [];
  const faults: Fault[] = [];
  const members = await (await import("./project-agents.js")).currentProjectAgents(project, faults);
  const all = [...new Set([...known, ...members.map((member) => member.agent)])];
  if (faults.length > 0 || all.includes(agent)) return unknownName("agent", agent, all);
  throw usageError("agent.not-found", `There is no agent "${agent}".`, { hint: suggest(agent, all) });
}

/** A warning, since a mistyped name must not pass for an all-clear. */
export function unknownName(what: "agent" | "routine" | "suite", name: string | undefined, known: string[]): Fault[] {
  if (name === undefined || known.includes(name)) return [];
  const hint = known.length > 0 ? suggest(name, [...new Set(known)]) : undefined;
  return [{ code: `${what}.unknown`, message: `The history knows no ${what} "${name}" yet.`, hint }];
}
