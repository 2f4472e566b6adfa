import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { countRows } from "../../src/store/move.js";
import { lacksPostgres } from "../support/postgres.js";
import { ASK, model, project } from "../support/project.js";
import { newDatabase, testStore } from "../support/stores.js";
import { newToken } from "./support.js";

const ROUTINES = "routines: [{ name: nightly, budget: 1, dailyBudget: 5 }]\n";
const suite = (answer: string) => `import { defineSuite } from "stillpass";
${ASK}
export default defineSuite({
  agent: async (input) => (await ask(input)) + " ${answer}",
  cases: ["a", "b", "c", "d", "e", "f"].map((name) => ({ input: "zebra " + name, expect: { contains: "good" } })),
});`;
const chat = (index: number) =>
  JSON.stringify({
    messages: [
      { role: "user", content: `zebra ${index}` },
      { role: "assistant", content: "ü\u0000" },
    ],
  });

/** A project with an open regression, a comparison, jobs and a hold. */
async function livedIn() {
  const provider = await model(() => "zebra");
  const chats = Array.from({ length: 450 }, (_, index) => chat(index)).join("\n");
  const files = { "desk.eval.ts": suite("good"), "stillpass.config.yaml": ROUTINES, "chats.jsonl": chats };
  const where = project(files, provider.env);
  for (const step of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "first"],
  ])
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...step], { cwd: where.dir });
  await where.cli("routine", "run", "nightly");
  where.write({ "desk.eval.ts": suite("bad") });
  await where.cli("routine", "run", "nightly");
  await where.cli("compare", "start", "desk", "--variant", "draft", "--budget", "1", "--repeats", "2");
  await where.cli("jobs", "import", "chats.jsonl", "--agent", "desk");
  return where;
}

async function checkDoctorAndEvidence(where) {
  where.write({ "stillpass.config.yaml": `${ROUTINES}notifications: { team: { slack: "$\{NO_SUCH}" } }` });
  const { code, result } = await where.json(["doctor"]);
  expect(code).toBe(0);
  expect(result.filter(({ level }) => level !== "ok")).toMatchObject([
    { area: "finding", level: "worse", words: expect.stringContaining("desk") },
    { area: "finding", level: "worse", words: expect.stringContaining("1 drift finding") },
    { area: "notification", name: "team", level: "attention", words: expect.stringContaining("NO_SUCH is not set") },
  ]);
  expect((await where.cli("doctor", "--fail")).code).toBe(5);

  const { result: bundle } = await where.json(["evidence", "proof"]);
  expect(bundle.manifest.files).toMatchObject({ "comparisons.jsonl": 1, "findings.jsonl": 2, "runs.jsonl": 3 });
  expect(where.everythingIn("proof")).not.toContain("zebra");
  for (const file of ["findings", "comparisons"]) expect(where.read(`proof/${file}.jsonl`)).toContain('"case 6"');
  execFileSync("sha256sum", ["--check", "SHA256SUMS"], { cwd: join(where.dir, "proof") });
  expect((await where.json(["evidence", "proof", "--verify"])).result).toEqual(bundle);
  expect((await where.json(["audit", "--target", bundle.sha256])).result).toMatchObject([
    { action: "evidence.written" },
  ]);
  expect((await where.json(["evidence", "proof"])).error.code).toBe("evidence.exists");

  where.write({ "proof/findings.jsonl": "" });
  rmSync(join(where.dir, "proof/audit.jsonl"));
  const { error } = await where.json(["evidence", "proof", "--verify"]);
  expect(error.faults.map(({ code }) => code)).toEqual(["evidence.altered", "evidence.altered"]);
  const { result: old } = await where.json(["evidence", "old", "--until", "2020-01-01"]);
  expect(new Set(Object.values(old.manifest.files))).toEqual(new Set([0]));
}

async function checkMove(where) {
  const STILLPASS_TOKEN = await newToken(where, "ada", "admin");
  const [file, copy] = ["history.db", "copy.db"].map((name) => join(where.dir, ".stillpass", name));
  copyFileSync(file, copy);
  const url = await newDatabase();
  where.write({ "stillpass.config.yaml": `${ROUTINES}database: "$\{DB}"`, ".env": `DB=${url}` });
  expect(await where.json(["findings"])).toMatchObject({ code: 4, error: { code: "store.not-moved" } });
  expect((await where.json(["history", "move"])).result.rows).toMatchObject({ jobs: 450, findings: 2, tokens: 1 });
  // As if it had been killed before it removed the file.
  copyFileSync(copy, file);
  expect((await where.cli("history", "move")).code).toBe(0);
  expect(existsSync(file)).toBe(false);

  const [before, after] = [await testStore(copy), await testStore(url)];
  for (const table of Object.keys(await countRows(before.db))) {
    const rowsIn = async ({ db }) => {
      const { rows } = await sql`select * from ${sql.table(table)}`.execute(db);
      return rows.flatMap((row) => (row.action === "history.moved" ? [] : JSON.stringify(row))).sort();
    };
    expect(await rowsIn(after)).toEqual(await rowsIn(before));
  }

  where.write({ "desk.eval.ts": suite("good") });
  expect((await where.json(["routine", "run", "nightly"], { STILLPASS_TOKEN })).code).toBe(0);
  expect((await where.json(["findings", "--state", "resolved"])).result).toHaveLength(2);

  const other = project({});
  await newToken(other, "bob", "admin");
  other.write({ "stillpass.config.yaml": `database: ${url}` });
  expect((await other.json(["history", "move"])).error.code).toBe("store.not-empty");
  expect(existsSync(join(other.dir, ".stillpass/history.db"))).toBe(true);
}

test("doctor and evidence tell what a history holds, and the move to PostgreSQL carries every row, once", async ({
  skip,
}) => {
  const where = await livedIn();
  await checkDoctorAndEvidence(where);
  skip(lacksPostgres);
  await checkMove(where);
});
