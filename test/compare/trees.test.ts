/** The agent comes from the arm's tree, and all else from the user's. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ASK } from "../support/project.js";
import { agentSaying, cases, echo, repository, yamlSuite } from "./repository.js";

const DRAFT = ["--variant", "draft"];
const READ = 'import { readFileSync } from "node:fs";';

test("an inline agent reads its own tree, while cases, setup and checks read the user's and share its state", async () => {
  const suite = (word: string, imports: string, rest: string) => `${READ}${ASK}${imports}
    const prompt: string = readFileSync("prompt.txt", "utf8");
    export default defineSuite({
      agent: async (input, { state }) => { state.seen = input; return ask(\`${word} \${prompt} \${state.order}\`); },
      ${rest}
    });`;
  const repo = repository(
    {
      "prompt.txt": "then",
      "golden.txt": "stale",
      "a.eval.ts": suite(
        "old",
        'import { defineSuite } from "stillpass"; import all from "./untracked.js";',
        "cases: all",
      ),
    },
    (await echo()).env,
  );
  repo.write({
    "prompt.txt": "now",
    "golden.txt": "seven",
    "cases.json": '[{ "input": "q" }]',
    "a.eval.ts": suite(
      "new",
      'import { check, defineSuite } from "stillpass"; import fs from "fs/promises";',
      `setup: () => ({ order: "seven" }),
       cases: JSON.parse(readFileSync("cases.json", "utf8")).map((one) => ({ ...one, checks: [check("seen", ({ state }) => state.seen === "q")] })),
       checks: [check("golden", async ({ output }) => output.includes(await fs.readFile("golden.txt", "utf8")) && output.includes(readFileSync(process.cwd() + "/golden.txt", "utf8")))],`,
    ),
  });
  const { answers, passed } = await repo.once(...DRAFT);
  expect([answers, passed]).toEqual([
    ["old then seven", "new now seven"],
    [1, 1],
  ]);
});

test("a module that the agent shares with setup exists once, and a constant that changed grades both arms alike", async () => {
  const agent = (word: string) =>
    `${ASK}import { db } from "./db.js"; import { WORD } from "./word.js"; export const answer = () => ask("${word} " + WORD + " " + db.get("order"));`;
  const repo = repository(
    {
      "db.js": 'export const db = new Map([["order", "unseeded"]]);',
      "word.js": 'export const WORD = "hello";',
      "agent.js": agent("old"),
      "a.eval.js": `import { answer } from "./agent.js"; import { db } from "./db.js"; import { WORD } from "./word.js";
        export default { agent: answer, setup: () => void db.set("order", 7), cases: [{ input: "q" }],
          checks: [{ name: "word", run: ({ output }) => output.includes(WORD) }] };`,
    },
    (await echo()).env,
  );
  repo.write({ "agent.js": agent("new"), "word.js": 'export const WORD = "howdy";' });
  const { answers, passed } = await repo.once(...DRAFT);
  expect([answers, passed]).toEqual([
    ["old hello 7", "new howdy 7"],
    [0, 1],
  ]);

  repo.write({
    "a.eval.js": `import { answer } from "./agent.js";
      const calls = [];
      export default { agent: () => calls.push(1) && answer(), cases: [{ input: "q" }], checks: [{ name: "n", run: () => calls.length > 0 }] };`,
  });
  expect((await repo.compare(...DRAFT)).error.faults).toMatchObject([{ code: "compare.shared-variable", line: 2 }]);
});

test("an agent of the config is compared on each of its suites, a new one too, with the user's providers", async () => {
  const config = (word: string, script: string) =>
    `${ASK}export default { providers: { openai: { script: "./${script}" } }, agents: { shop: (input) => ask("${word} " + input) } };`;
  const repo = repository({
    "old-model.js": 'export default () => "from the old script";',
    "stillpass.config.js": config("good", "old-model.js"),
    "a.eval.yaml": yamlSuite("shop"),
  });
  repo.write({
    "model.js": "export default ({ lastUser }) => lastUser;",
    "stillpass.config.js": config("bad", "model.js"),
    "more/b.eval.yaml": yamlSuite("shop", { cases: cases(8) }),
  });
  const { code, result } = await repo.compare("shop", ...DRAFT, "--repeats", "1", "--no-fail");
  const passes = result.comparisons.map(({ suite, rates }) => [suite, rates.base.passed, rates.variant.passed]);
  expect([code, result.verdict, passes]).toEqual([
    0,
    "worse",
    [
      ["a", 3, 0],
      ["b", 8, 0],
    ],
  ]);
  expect(result.comparisons[1].notes[0]).toContain("The suite is not in HEAD");
  expect(result.comparisons[1].budgetUsd).toBeCloseTo(1 - result.comparisons[0].spentUsd, 5);
});

test("a command runs in its own tree with the user's .env, and a check's command in the user's", async () => {
  const agent = `${READ}${ASK}console.log(await ask(readFileSync("prompt.txt", "utf8") + readFileSync(".env", "utf8")));`;
  const suite = yamlSuite(
    { command: ["node", "agent.js"] },
    { cases: [{ input: "q" }], checks: [{ name: "mine", command: ["test", "-f", "only/mine"] }] },
  );
  const repo = repository(
    { "agent.js": agent, "prompt.txt": "old ", "evals/a.eval.yaml": suite, ".env": "A=1" },
    (await echo()).env,
  );
  repo.write({ "prompt.txt": "new ", "only/mine": "" });
  const { answers, passed } = await repo.once(...DRAFT);
  expect([answers, passed]).toEqual([
    ["old A=1", "new A=1"],
    [1, 1],
  ]);
});

test("a submodule is checked out at the revision's commit", async () => {
  const agent = `${ASK}import word from "./lib/word.js"; export default () => ask(word);`;
  const library = repository({ "word.js": 'export default "old";' });
  const repo = repository(
    { "agent.js": agent, "a.eval.yaml": yamlSuite({ module: "./agent.js" }) },
    (await echo()).env,
  );
  repo.git("submodule", "add", "-q", library.dir, "lib");
  repo.commit();
  repo.commit({ "lib/word.js": 'export default "good";' }, "lib");
  const before = repo.snapshot();
  expect((await repo.once(...DRAFT)).answers).toEqual(["old", "good"]);
  expect(repo.snapshot()).toEqual(before);
});

test("a revision that lacks its build says so, and --prepare builds it without the keys", async () => {
  const repo = repository(
    { ".gitignore": "dist\n", "agent.js": agentSaying("old"), "a.eval.yaml": yamlSuite({ module: "./dist/agent.js" }) },
    (await echo()).env,
  );
  repo.write({ "agent.js": agentSaying("good"), "dist/agent.js": agentSaying("good") });
  repo.write({ "stillpass.config.yaml": "compare: {}" });
  const { code, error } = await repo.compare(...DRAFT);
  expect([code, error.faults[0].file]).toEqual([3, join(repo.dir, "a.eval.yaml")]);
  expect(error.message).toMatch(/An arm has no built code.*build/);
  const prepare = 'test -z "$OPENAI_API_KEY" && mkdir dist && cp agent.js dist';
  expect((await repo.once(...DRAFT, "--prepare", prepare)).answers).toEqual(["old q0", "good q0"]);

  rmSync(join(repo.dir, ".git"), { recursive: true });
  expect((await repo.compare(...DRAFT)).error.code).toBe("compare.no-repository");
});
