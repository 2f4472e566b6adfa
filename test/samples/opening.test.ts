/** What each release stored opens whole. A later one may add to its answers. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, test } from "vitest";
import { lacksPostgres } from "../support/postgres.js";
import { newDatabase } from "../support/stores.js";
import { type Answer, releases, sampleOf } from "./sample.js";

type Sample = Awaited<ReturnType<typeof sampleOf>>;

async function expectAnswers({ stillpass }: Sample, answers: Answer[]) {
  for (const { command, result } of answers) expect(await stillpass(command), command).toMatchObject({ result });
}

const dropSpool = ({ dir }: Sample) => rmSync(join(dir, ".stillpass/spool"), { recursive: true });

describe.for(releases)("what %s stored", (release) => {
  test("artifacts, labels, a comparison, its export and an evidence bundle", async () => {
    const sample = await sampleOf(release);
    await expectAnswers(sample, sample.files);
    expect(await sample.stillpass("compare show comparison.jsonl")).toMatchObject({ result: { verdict: "worse" } });
    expect(await sample.stillpass("evidence evidence --verify")).toMatchObject({ ok: true });
  });

  test("a journal resumes", async () => {
    const { stillpass, stopped, provider } = await sampleOf(release);
    const { result } = await stillpass(`run --resume ${stopped}`);
    expect(result.runs).toMatchObject([{ id: stopped, status: "complete", summary: { attempts: 4, passed: 4 } }]);
    expect(provider.requests.filter(({ lastUser }) => /order [123]/.test(lastUser))).toEqual([]);
  });

  test("cassettes replay, with those of a kept and a private case", async () => {
    const { stillpass, provider } = await sampleOf(release);
    const { result } = await stillpass("run --replay --repeats 2");
    expect(
      result.runs.map(({ cases }) => cases.map(({ name, passed, scored }) => `${name} ${passed}/${scored}`)),
    ).toEqual([["order 1 2/2", "order 2 2/2", "order 3 2/2", "order 4 2/2", "mug 0/2"], ["plate 0/2"]]);
    expect(provider.requests).toEqual([]);
  });

  test("anchors are judged without their run, and a recorded job is taken in", async () => {
    const { stillpass, dir } = await sampleOf(release);
    rmSync(join(dir, ".stillpass/runs"), { recursive: true });
    expect(await stillpass("anchors")).toMatchObject({ ok: true, result: [{ judge: "tone", anchors: 4 }] });
    expect(await stillpass("jobs show last")).toMatchObject({ result: { input: "Where is order 8?" } });
  });

  test.for(["SQLite", "PostgreSQL"])(
    "the history in %s reads as it did, and its routine goes on",
    async (engine, { skip }) => {
      skip(engine === "PostgreSQL" && lacksPostgres);
      const sample = await sampleOf(release);
      dropSpool(sample);
      if (engine === "PostgreSQL") {
        const database = await newDatabase();
        const client = new pg.Client(database);
        await client.connect();
        await client.query(sample.dump);
        await client.end();
        rmSync(join(sample.dir, ".stillpass/history.db"));
        sample.env.DATABASE_URL = database;
        sample.write({
          "stillpass.config.yaml": `${sample.read("stillpass.config.yaml")}database: \${DATABASE_URL}\n`,
        });
      }
      const sinceTheMove = ({ command }: Answer) => engine === "SQLite" || !command.startsWith("audit");
      await expectAnswers(sample, sample.history.filter(sinceTheMove));
      sample.write({ "rated.csv": "input,output,feedback\nHi,Go away,down\n" });
      await sample.stillpass("jobs import rated.csv");
      expect(await sample.stillpass("jobs list --feedback negative")).toMatchObject({
        result: [{ rating: "negative" }],
      });
      expect(await sample.stillpass("routine run nightly")).toMatchObject({ ok: true });
      expect(await sample.stillpass("findings --kind regression")).toMatchObject({ result: [] });
    },
  );
});
