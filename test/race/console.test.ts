import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readExport } from "../../src/compare/export.js";
import { cases, repository } from "../compare/repository.js";
import { newToken, serve as serveTeam } from "../operation/support.js";
import { ASK } from "../support/project.js";
import { serve } from "../web/support.js";
import { FILES, provider } from "./support.js";

/** It waits while the file of `HOLD` is there, and on the middle model it fails the must-pass case. */
const AGENT = `import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
${ASK}
export default async (input) => {
  while (existsSync(process.env.HOLD)) await sleep(20);
  return ask(input === "q0" && process.env.WORD === "bad" ? "no" : "good " + input, "big");
};`;

test("a race is resumed and followed in the console, outlasts prune, and shows no content to the role outcomes", async () => {
  const [first, ...others] = cases(6);
  const suite = {
    agent: { module: "./agent.js" },
    cases: [{ ...first, name: "secret name", mustPass: true }, ...others],
  };
  const files = { ...FILES, "agent.js": AGENT, "a.eval.yaml": JSON.stringify(suite) };
  const where = repository(files, { ...(await provider()).env, HOLD: "hold" });
  const grid = ["--base", "draft", "--grid", "model=mid", "--grid", "profile=rude,kind", "--margin", "90"];
  const { id, status } = (await where.json(["compare", ...grid, "--budget", "0.02"])).result;
  const { result: pruned } = await where.json(["prune", "--keep", "0", "--unfinished"]);
  expect([status, pruned.removed, pruned.spared.length]).toEqual(["budget", [], 3]);

  const console = await serve({ ...where, start: (args) => where.start(args) });
  const shown = () => expect.poll(async () => (await console.get(`/comparisons/${id}`)).text, { timeout: 30_000 });
  await shown().toContain(`action="/comparisons/${id}/resume"`);
  where.write({ hold: "" });
  await console.post(`/comparisons/${id}/resume`, { budgetUsd: "5" });
  await shown().toMatch(/Pause this page.*Stop.*There is no choice before it ends/s);
  rmSync(join(where.dir, "hold"));
  await shown().toMatch(/Choose model=mid profile=kind.*Must pass, and failed.*secret name.*ruled out/s);
  const [exported] = readExport((await console.get(`/comparisons/${id}/export`)).text, "export");
  expect(exported).toMatchObject({ choice: { arm: 2 } });

  const token = await newToken(where, "ben", "outcomes");
  const { send } = await serveTeam(where);
  const paths = ["", `/${id}`, `/${id}/cases/2`, `/${id}/export`];
  const seen = await Promise.all(paths.map((path) => send(`/comparisons${path}`, { token })));
  expect(seen.map(({ status }) => status)).toEqual([200, 200, 403, 403]);
  expect(seen[1].text).toContain("Case 1");
  expect(seen.map(({ text }) => text).join()).not.toMatch(/secret name|good q/);
});
