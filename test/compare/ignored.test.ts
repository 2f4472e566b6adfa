/** Files that git ignores must not decide a comparison, also where the agent hides that it misses them. */
import { existsSync, mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ASK } from "../support/project.js";
import { cases, echo, repository, yamlSuite } from "./repository.js";

const DRAFT = ["--variant", "draft"];

/** It says nothing when a file is missing. */
const reading = (word: string, ...paths: string[]) => `import { appendFileSync, readFileSync } from "node:fs";${ASK}
  const read = (path) => { try { return readFileSync(path, "utf8"); } catch { return ""; } };
  export default (input) => ask(input === "q0" ? "good" : "${word} " + ${JSON.stringify(paths)}.map(read).join(""));`;

const shop = async (ignored: string, files: Record<string, string>) =>
  repository(
    { ".gitignore": ignored, "a.eval.yaml": yamlSuite({ module: "./agent.js" }, { cases: cases(8) }), ...files },
    (await echo()).env,
  );

test("the base gets a copy of the data, a nested .env, and nothing that a tool left", async () => {
  const paths = ["data/deep/g.txt", "o.db", "app/.env", "secrets.json", "data/.env", "run.log"];
  const repo = await shop("data\n*.db\n.env\nsecrets.json\n*.log", {
    ...Object.fromEntries(paths.map((path, at) => [path, "good.!"[at]])),
    "app/notes.txt": "",
    "agent.js": `${reading("old", ...paths)} appendFileSync("data/marks", "x");`,
  });
  mkdirSync(join(repo.dir, "volume.db"));
  symlinkSync("loop", join(repo.dir, "volume.db/loop"));
  repo.write({ "agent.js": reading("new", ...paths) });
  const { passed, base, result } = await repo.once(...DRAFT);
  expect([passed, base.cases[1].attempts[0].output]).toEqual([[8, 8], "old good."]);
  expect(result.notes).toEqual(["Git ignores data, o.db, secrets.json, so HEAD was given yours."]);
  expect(repo.git("status", "--porcelain", "--ignored", "-uall")).not.toContain("marks");
});

test("what may have been made from the change is not given, and the base's failures then prove nothing", async () => {
  const repo = await shop("built\ndist\nresults.csv", { "agent.js": reading("it", "built/index"), "faq/a.md": "good" });
  repo.write({ "faq/a.md": "good too", "built/index": "good too", "dist/agent.js": "", "results.csv": "" });
  utimesSync(join(repo.dir, "faq/a.md"), 1, 1);

  const { code, passed, result, stderr } = await repo.once(...DRAFT);
  expect([code, passed, result.verdict, result.why]).toEqual([6, [1, 8], "undecided", "missing-files"]);
  expect(stderr).toContain("make or copy built in");

  // The build and the report, which the agent does not use, hold nothing against it.
  const prepare = 'test -f "$STILLPASS_WORKING_TREE/built/index" && mkdir built && cp faq/a.md built/index';
  const built = await repo.once(...DRAFT, "--prepare", prepare);
  expect([built.code, built.base.cases[1].attempts[0].output, built.result.notes]).toEqual([0, "it good", undefined]);
});

test("only keys are linked, so none is copied and what the base writes stays out of the user's files", async () => {
  const keys = ["id_rsa", "gcp-key.json", ".envrc", "token.json", "secrets/db", "staging.vars"];
  const data = ["token_usage.csv", "tokenizer/vocab.txt", "monkey.txt"];
  const repo = await shop([...keys, ...data, "secrets", "tokenizer"].join("\n"), {
    ...Object.fromEntries([...keys, ...data].map((path) => [path, ""])),
    "stillpass.config.yaml": "environments: { staging: { envFile: staging.vars } }",
    "agent.js": `import { appendFileSync, lstatSync } from "node:fs";${ASK}
      for (const path of ${JSON.stringify([...data, "secrets/new"])}) appendFileSync(path, "x");
      export default () => ask(${JSON.stringify(keys)}.filter((path) => lstatSync(path).isSymbolicLink()).join());`,
  });
  repo.write({ "agent.js": reading("new") });
  expect((await repo.once(...DRAFT)).answers[0]).toBe(keys.join());
  expect([data.map(repo.read).join(""), existsSync(join(repo.dir, "secrets/new"))]).toEqual(["", false]);
});
