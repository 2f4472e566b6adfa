import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DAY_MS } from "../../src/base/clock.js";
import { resolveFinding } from "../../src/routines/findings/resolve.js";
import { listFindings } from "../../src/routines/findings/store.js";
import { assessSkills, type SkillListing } from "../../src/routines/unused-skills/assess.js";
import { sweepSkills } from "../../src/routines/unused-skills/sweep.js";
import { openProject } from "../../src/store/project.js";
import { aJob, storeJobs } from "../jobs/support.js";
import { project } from "../support/project.js";

const skill = (name: string, description = "Helps.") => ({
  [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: ${description}\n---\nDo it.`,
});
const reading = (startedAt: number, ...skills: string[]) =>
  aJob({ startedAt, trace: { steps: skills.map((name) => ({ kind: "tool", name: "Skill", skill: name })) as never } });

test("an unused skill is found after 30 days, stays kept until it changes, and resolves itself", async () => {
  const { dir, write } = project({
    "stillpass.config.yaml": "agents: { support: { command: [cat], skills: skills } }",
    ...skill("faxes"),
    ...skill("pagers"),
    ...skill("refunds"),
    ...skill("telex"),
  });
  let now = Date.now() + 60_000;
  const opened = await openProject(dir, { clock: { now: () => now, sleep: async () => {} } });
  onTestFinished(() => opened.close());
  const after = async (days: number, ...read: string[]) => {
    now += days * DAY_MS;
    await storeJobs(opened, [reading(now, "refunds", ...read)]);
    await sweepSkills(opened, []);
    const findings = await listFindings(opened.db);
    return findings.map(({ facts, state }) => `${facts.skill} ${state}`).sort();
  };

  expect(await after(0)).toEqual([]);
  expect(await after(29)).toEqual([]);
  expect(await after(2)).toEqual(["faxes open", "pagers open", "telex open"]);
  const faxes = (await listFindings(opened.db)).find(({ facts }) => facts.skill === "faxes");
  await resolveFinding(opened, faxes.id, { reason: "The law demands it", keep: true });
  rmSync(join(dir, "skills/telex"), { recursive: true });
  expect(await after(1, "pagers")).toEqual(["faxes kept", "pagers resolved", "telex resolved"]);
  expect(await after(60, "pagers")).toEqual(["faxes kept", "pagers resolved", "telex resolved"]);
  write(skill("faxes", "Sends faxes."));
  expect(await after(1, "pagers")).not.toContain("faxes open");
  expect(await after(30, "pagers")).toContain("faxes open");

  write({ "skills/refunds/SKILL.md": "broken" });
  expect(await after(1)).toContain("faxes open");
});

test("the command looks at a declared agent that no suite runs, and goes by its files' dates at first", async () => {
  const { dir, json } = project({
    "stillpass.config.yaml": "agents: { support: { module: support.js } }",
    "support.js": `import { defineAgent } from "stillpass";
      export default defineAgent({ name: "support", model: "openai/gpt-4o", instructions: "Help.", skills: "skills" });`,
    ...skill("old"),
    ...skill("young"),
  });
  const long = new Date(Date.now() - 40 * DAY_MS);
  utimesSync(join(dir, "skills/old/SKILL.md"), long, long);
  const opened = await openProject(dir);
  await storeJobs(opened, [reading(long.getTime()), reading(Date.now())]).finally(() => opened.close());
  expect((await json(["skills"])).result).toMatchObject([
    { skill: "old", state: "unused", observed: 1, finding: { state: "open" } },
    { skill: "young", state: "too-early" },
  ]);
});

const NOW = 100 * DAY_MS;
const listing = (
  agent: string,
  sizes: Record<string, number>,
  read: string[],
  more: Partial<SkillListing> = {},
): SkillListing => ({
  agent,
  skills: Object.entries(sizes).map(([name, indexChars]) => ({ name, hash: name, indexChars, since: 0 })),
  budget: 100,
  jobs: 9,
  use: { observed: 9, firstAt: 0, read: new Map(read.map((name) => [name, { jobs: 1, lastAt: NOW }])) },
  ...more,
});
const states = (...listings: SkillListing[]) =>
  assessSkills(listings, NOW).map(({ skill, state }) => `${skill} ${state}`);

test("a skill that pushes another past the start-up budget comes first", () => {
  const roomy = listing("roomy", { alone: 10 }, []);
  const crowded = listing("crowded", { b: 5, c: 60, d: 30, wanted: 30 }, ["d", "wanted"]);
  expect(assessSkills([roomy, crowded], NOW).slice(0, 3)).toMatchObject([
    { skill: "c", pushes: [{ agent: "crowded", skills: ["wanted"] }] },
    { skill: "b", pushes: [], crowded: ["crowded"] },
    { skill: "alone", crowded: [] },
  ]);
});

test("unknown is not unused, and any agent that lists a skill may read it", () => {
  const untraced = { use: { observed: 0, firstAt: 0, read: new Map() } };
  const mine = listing("mine", { a: 1 }, []);
  expect(states(listing("idle", { a: 1 }, [], { ...untraced, jobs: 0 }))).toEqual(["a unknown"]);
  expect(states(mine, listing("blind", { a: 1 }, [], untraced))).toEqual(["a unknown"]);
  expect(states(mine, listing("idle", { a: 1 }, [], { ...untraced, jobs: 0 }))).toEqual(["a unused"]);
  expect(states(mine, listing("reader", { a: 1 }, ["a"]))).toEqual(["a read"]);
});
