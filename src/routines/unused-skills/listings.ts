/** What each agent lists, since when, and what its jobs read. */
import { statSync } from "node:fs";
import type { Fault } from "../../base/errors.js";
import { countJobs, skillUse } from "../../jobs/queries.js";
import type { Project } from "../../store/project.js";
import { QUALITY_LOCK } from "../../store/store.js";
import { skillsOf } from "../../suite/skills/listed.js";
import type { Skill } from "../../suite/skills/read.js";
import { currentProjectAgents, ignoringLoadErrors } from "../definitions/project-agents.js";
import { type SkillListing, UNUSED_MS } from "./assess.js";

/** What Claude Code lists for a context of 200,000 tokens. */
const HARNESS_BUDGET = 8000;
/** Archives and images give files a fixed date, from before there were skills. */
const EARLIEST_SKILL = Date.UTC(2025, 0);

export async function readListings(project: Project, faults: Fault[]): Promise<SkillListing[]> {
  const { db, config, clock } = project;
  const members = await currentProjectAgents(project, faults);
  const since = clock.now() - UNUSED_MS;
  const listings: SkillListing[] = [];
  for (const agent of [...new Set(members.map((member) => member.agent))].sort()) {
    const specs = members.flatMap((member) => (member.agent === agent ? member.spec : []));
    const found = await ignoringLoadErrors(faults, Promise.all(specs.map(skillsOf)));
    if (!found) continue;
    const skills = await dated(project, agent, [...new Map(found.flat().map((one) => [one.name, one])).values()]);
    if (skills.length === 0) continue;
    // A declared agent lists every skill.
    const budget = specs.some(({ declared }) => declared) ? Infinity : (config.skillBudget ?? HARNESS_BUDGET);
    const [jobs, use] = [await countJobs(db, { agent, since }), await skillUse(db, agent, since)];
    listings.push({ agent, skills, budget, jobs, use });
  }
  return listings;
}

/** A skill that is new or changed starts its 30 days now. At the first look at an agent, the files' dates count. */
function dated({ exclusively, clock }: Project, agent: string, skills: Skill[]): Promise<SkillListing["skills"]> {
  const now = clock.now();
  return exclusively(QUALITY_LOCK, async (db) => {
    const known = await db.selectFrom("listed_skills").selectAll().where("agent", "=", agent).execute();
    const sinceOf = ({ hash, file }: Skill): number => {
      if (known.length > 0) return known.find((row) => row.hash === hash)?.since ?? now;
      const written = Math.round(statSync(file).mtimeMs);
      return written > EARLIEST_SKILL ? Math.min(written, now) : now;
    };
    const listed = skills.map((skill) => ({ ...skill, since: sinceOf(skill) }));
    await db.deleteFrom("listed_skills").where("agent", "=", agent).execute();
    const rows = listed.map(({ name, hash, since }) => ({ agent, skill: name, hash, since }));
    if (rows.length > 0) await db.insertInto("listed_skills").values(rows).execute();
    return listed;
  });
}
