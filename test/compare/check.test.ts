import { expect, test } from "vitest";
import { agentSaying, cases, echo, repository, yamlSuite } from "./repository.js";

const NAMES = ["a", "b", "c", "d", "e"];

async function pullRequest(names = NAMES) {
  const provider = await echo();
  const files = names.flatMap((name) => [
    [`${name}.js`, agentSaying(`good ${name}`)],
    [`${name}.eval.yaml`, yamlSuite({ module: `./${name}.js` }, name === "b" ? { cases: cases(25) } : {})],
  ]);
  const repo = repository(Object.fromEntries(files), provider.env);
  repo.git("checkout", "-qb", "change");
  return { repo, provider };
}

test("it compares three of the touched agents with the merge base, on their first 20 cases, once", async () => {
  const { repo, provider } = await pullRequest();
  repo.git("checkout", "-q", "main");
  repo.commit({ "a.js": agentSaying("later on main"), "b.js": agentSaying("later on main") });
  repo.git("checkout", "-q", "change");
  repo.commit(
    Object.fromEntries(NAMES.slice(1).map((name) => [`${name}.js`, agentSaying(name === "b" ? "bad" : "good")])),
  );

  repo.write({ "c.eval.yaml": yamlSuite({ module: "./c.js" }, { cases: cases(3, "go") }) });
  const { code, result } = await repo.json(["compare", "check", "--markdown", "check.md"]);
  const compared = result.comparisons.map(({ suite, rates, budgetUsd }) => [suite, rates.base.passed, budgetUsd]);
  expect([code, result.verdict, compared]).toEqual([
    5,
    "worse",
    [
      ["b", 20, 1],
      ["c", 3, 1],
      ["d", 3, 1],
    ],
  ]);
  expect(provider.requests).toHaveLength(52);
  expect(result.notes).toEqual([
    expect.stringContaining("first 20 of its 25"),
    expect.stringContaining("also edits c.eval.yaml"),
    expect.stringMatching(/^e was not compared/),
  ]);
  expect(repo.read("check.md")).toMatch(/no approval[\s\S]*e was not compared/);
  const resumed = await repo.json(["compare", "start", "--resume", result.comparisons[0].id]);
  expect([resumed.result.cases.length, provider.requests.length]).toEqual([20, 52]);
});

test("a change that weakens its own cases is held to those of the base, also when it is resumed", async () => {
  const provider = await echo();
  const coded = (list: unknown, checks: string) =>
    `import { check } from "stillpass";\nimport agent from "./agent.js";\nexport default { agent, cases: ${JSON.stringify(list)}, checks: [${checks}] };`;
  const repo = repository(
    {
      "agent.js": agentSaying("good"),
      "coded.eval.js": coded(cases(2), 'check("dropped", () => false), check("kept", () => true)'),
      "sheet.eval.yaml": yamlSuite({ module: "./agent.js" }, { cases: "./cases.csv" }),
      "cases.csv": "input,expect.contains\nq0,good\nq1,good\nq2,good\n",
      "old.eval.yaml": yamlSuite({ module: "./agent.js" }),
    },
    provider.env,
  );
  repo.git("checkout", "-qb", "change");
  repo.git("rm", "-q", "old.eval.yaml");
  repo.commit({
    "agent.js": agentSaying("bad"),
    "coded.eval.js": coded(cases(1, "bad"), 'check("kept", () => true)'),
    "cases.csv": "input,expect.contains\nq0,bad\n",
  });
  const passes = ({ suite, rates, cases }) => [suite, cases.length, rates.base.passed, rates.variant.passed];
  const { result } = await repo.json(["compare", "check"]);
  expect(result.comparisons.map(passes)).toEqual([
    ["coded", 2, 2, 0],
    ["sheet", 3, 3, 0],
  ]);
  expect(result.notes.join("\n")).toMatch(
    /removes or renames old.eval.yaml.*change's own: the check "kept".*did not run: the check "dropped".*edits cases.csv/s,
  );
  const resumed = await repo.json(["compare", "start", "--resume", result.comparisons[1].id]);
  expect(passes(resumed.result)).toEqual(["sheet", 3, 3, 0]);
});

test("a change to no agent, or a new agent, spends nothing and says so", async () => {
  const { repo, provider } = await pullRequest(["c"]);
  repo.commit({
    "README.md": "Hi",
    "docs/guide.md": "Hi",
    "unused.js": "",
    "c.eval.yaml": yamlSuite({ module: "./c.js" }, { cases: cases(9) }),
  });
  const untouched = await repo.json(["compare", "check", "--markdown", "../home/check.md"]);
  expect([untouched.code, untouched.result.verdict]).toEqual([0, null]);
  expect(repo.read("../home/check.md")).toContain("touches no agent");

  repo.commit({ "new.js": agentSaying("good"), "new.eval.yaml": yamlSuite({ module: "./new.js" }) });
  const added = await repo.json(["compare", "check"]);
  expect([added.code, added.result.notes, provider.requests]).toEqual([
    0,
    [expect.stringMatching(/^new was not compared.*is new/)],
    [],
  ]);
  expect((await repo.json(["compare", "check"], { GITHUB_BASE_REF: "release" })).error.message).toContain(
    "fetch-depth: 0",
  );
});
