/** Files that git ignores must not decide a comparison, also where the agent hides that it misses them. */
import { expect, test } from "vitest";
import { ASK } from "../support/project.js";
import { cases, echo, repository, yamlSuite } from "./repository.js";

const DRAFT = ["--variant", "draft"];

/** It says nothing when a file is missing. */
const reading = (word: string, ...paths: string[]) => `import { appendFileSync, readFileSync } from "node:fs";${ASK}
  const read = (path) => { try { return readFileSync(path, "utf8"); } catch { return ""; } };
  export default (input) => ask(input === "q0" ? "good" : "${word} " + ${JSON.stringify(paths)}.map(read).join(""));`;

async function shop(ignored: string, files: Record<string, string>) {
  const provider = await echo();
  const suite = yamlSuite({ module: "./agent.js" }, { cases: cases(8) });
  return { provider, ...repository({ ".gitignore": ignored, "a.eval.yaml": suite, ...files }, provider.env) };
}

test("ignored paths are refused before any call, as lines that work when they are pasted", async () => {
  const paths = ["data/deep/g.txt", "o.db", "app/.env", "run.log"];
  const repo = await shop("data\n*.db\n.env\n*.log", {
    ...Object.fromEntries(paths.map((path, at) => [path, ["go", "o", "d", "!"][at]])),
    "app/notes.txt": "",
    "agent.js": `${reading("old", ...paths)} appendFileSync("data/marks", "x");`,
  });
  repo.write({ "agent.js": reading("new", ...paths) });
  const { code, error } = await repo.compare(...DRAFT);
  expect([code, error.code, repo.provider.requests.length]).toEqual([2, "compare.ignored-files", 0]);
  const lines = error.faults[0].hint.split("\n\n")[1];
  expect(lines).toBe('compare:\n  copy:\n    - "data"\n    - "o.db"');

  repo.write({ "stillpass.config.yaml": lines });
  const { base, variant } = await repo.once(...DRAFT);
  expect([base, variant].map((arm) => arm.cases[1].attempts[0].output)).toEqual(["old good", "new good"]);
  expect(repo.git("status", "--porcelain", "--ignored", "-uall")).not.toContain("marks");
});

test("a generated prompt is built in each arm, so a change to its source shows", async () => {
  const repo = await shop("built", {
    "agent.js": reading("it", "built/prompt"),
    "prompt.md": "good",
    "stillpass.config.yaml": "compare: { build: mkdir built && cp prompt.md built/prompt }",
  });
  repo.write({ "prompt.md": "bad", "built/prompt": "good, and out of date" });
  const { passed, result } = await repo.once(...DRAFT);
  expect([passed, result.verdict]).toEqual([[8, 1], "worse"]);
});

test("a file that is not listed reaches neither arm, so a cosmetic edit is not better", async () => {
  const repo = await shop("dist", { "agent.js": reading("it", "dist/kb.js"), "stillpass.config.yaml": "compare: {}" });
  repo.write({ "agent.js": reading("It", "dist/kb.js"), "dist/kb.js": "good" });
  expect((await repo.once(...DRAFT)).passed).toEqual([1, 1]);
});

test("a cache that only the working tree has reaches neither arm", async () => {
  const repo = await shop(".cache", { "agent.js": reading("it", ".cache/kb.json") });
  repo.write({ "agent.js": reading("It", ".cache/kb.json"), ".cache/kb.json": "good" });
  expect((await repo.once(...DRAFT)).passed).toEqual([1, 1]);
});

test("what the config lists to link is never copied", async () => {
  const keys = ["gcp-key.json", "data/token.json", "staging.vars"];
  const repo = await shop("*-key.json\ndata\n*.vars", {
    ...Object.fromEntries(keys.map((path) => [path, ""])),
    "stillpass.config.yaml": `environments: { staging: { envFile: staging.vars } }
compare: { copy: [data], link: [gcp-key.json, data/token.json] }`,
    "agent.js": `import { lstatSync } from "node:fs";${ASK}
      export default () => ask(${JSON.stringify(keys)}.filter((path) => lstatSync(path).isSymbolicLink()).join());`,
  });
  repo.write({ "agent.js": reading("new") });
  expect((await repo.once(...DRAFT)).answers[0]).toBe(keys.join());
});
