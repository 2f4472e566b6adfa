import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { RunWriter } from "../../src/artifact/writer.js";
import { Masker } from "../../src/base/mask.js";
import { project, repository } from "../support/project.js";

/** Four arms of one suite. The rule adds the last after the first round, and then runs only the best two again. */
const EXPERIMENT = `
  import { Budget } from "./src/gateway/budget.ts";
  import { fixedRepeats, missingAttempts } from "./src/engine/rule.ts";
  import { runExperiment } from "./src/engine/experiment.ts";
  import { loadSuite } from "./src/loader/load-suite.ts";
  import { Workspace } from "./src/loader/workspace.ts";

  const root = process.cwd();
  const workspace = await Workspace.open({});
  const arm = async (profile) => ({
    suite: await loadSuite(workspace, root + "/a.eval.js", { root, profile, mayCall: true }),
    selection: { profile },
  });
  const rule = {
    async next(experiment) {
      const { arms } = experiment;
      if (arms.length === 3 && fixedRepeats(1).next(experiment).length === 0) await experiment.addArm(await arm("p4"));
      const first = fixedRepeats(1).next(experiment);
      if (first.length > 0) return first;
      return [2, 3].flatMap((arm) => missingAttempts(arms[arm].results, 2).map((request) => ({ ...request, arm })));
    },
    conclude: (head, _results, index) => ({ ...head, description: "arm " + index }),
  };
  const arms = [await arm("p1"), await arm("p2"), await arm("p3")];
  const runs = await runExperiment({ workspace, root, arms, rule, budget: new Budget() });
  workspace.close();
  console.log(JSON.stringify(runs.map(({ head }) => head.id)));`;

test("a rule runs three arms, and adds a fourth midway", async () => {
  const profiles = Object.fromEntries([1, 2, 3, 4].map((skill) => [`p${skill}`, { env: { SKILL: String(skill) } }]));
  const p = project({
    "stillpass.config.yaml": JSON.stringify({ profiles }),
    "a.eval.js": `export default { agent: (level) => level <= process.env.SKILL,
      cases: [1, 2, 3, 4].map((input) => ({ input, expect: { equals: true } })) };`,
  });
  // Hosts start from files of the built package, which lie beside the code that starts them.
  const outfile = join(repository, "dist/experiment-test.js");
  const stdin = { contents: EXPERIMENT, resolveDir: repository };
  buildSync({ stdin, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  const env = { PATH: process.env.PATH, HOME: p.home };
  const { stdout, stderr } = spawnSync(process.execPath, [outfile], { cwd: p.dir, env, encoding: "utf8" });
  rmSync(outfile);
  expect(stderr).toBe("");
  const runs = JSON.parse(stdout).map((id) => JSON.parse(p.read(`.stillpass/runs/${id}/run.json`)));
  expect(
    runs.map(({ description, profile, summary }) => [description, profile, summary.passed, summary.attempts]),
  ).toEqual([
    ["arm 0", "p1", 1, 4],
    ["arm 1", "p2", 2, 4],
    ["arm 2", "p3", 6, 8],
    ["arm 3", "p4", 8, 8],
  ]);
});

test("runs that were written with no host are shown and compared like any other", async () => {
  const p = project({});
  const cases = [..."abcdef"].map((name) => ({ name, turns: [name], inputHash: name, gradingHash: "" }));
  for (const [id, status] of Object.entries({ before: "passed", after: "failed" })) {
    const header = { id, suite: "imported", startedAt: "2027-01-01T00:00:00.000Z" };
    const writer = RunWriter.begin(p.dir, header, cases, new Masker());
    const checks = [{ name: "theirs", status }];
    for (const index of cases.keys())
      for (const repeat of [1, 2, 3])
        writer.results.add(index, {
          id: `${index}-${repeat}`,
          repeat,
          status,
          usd: null,
          seconds: 1,
          checks,
          trace: null,
        });
    writer.write(writer.head(Date.now()));
    writer.close();
  }
  expect((await p.cli("show", "before")).stdout).toContain("18 of 18 passed");
  expect(await p.json(["diff", "before", "after"])).toMatchObject({ code: 5, result: { verdict: "regressed" } });
});
