import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { application } from "../jobs/record-support.js";
import { overlapping } from "../support/overlapping.js";

const SUITE = `export default { name: "a", repeats: 1, agent: (input) => "ANSWER " + input,
  cases: [1, 2, 3].map((input) => ({ input, expect: { contains: "ANS" } })) };`;

/** A project with one run, and copies of it that began on the first days of 2020. */
async function withOldRuns(count: number) {
  const p = application(`await record("a", async () => "answer")("question");`, {}, { "a.eval.ts": SUITE });
  const { artifact, attempts } = await p.run();
  const folder = (id: string) => join(".stillpass/runs", id);
  const old = Array.from({ length: count }, (_, day) => {
    const id = `2020010${day + 1}-000000-old`;
    cpSync(join(p.dir, folder(artifact.id)), join(p.dir, folder(id)), { recursive: true });
    for (const file of ["run.json", "journal.jsonl"].map((name) => join(folder(id), name))) {
      const text = p.read(file).replaceAll(artifact.id, id);
      p.write({ [file]: text.replace(artifact.startedAt, `2020-01-0${day + 1}T00:00:00.000Z`) });
    }
    return id;
  });
  const left = () => readdirSync(join(p.dir, ".stillpass/runs")).sort();
  return { p, old, left, folder, latest: artifact.id, attempts };
}

const reasons = ({ result }) => Object.fromEntries(result.spared.map(({ id, why }) => [id, why]));

overlapping("a run is stored once, and nothing goes until prune is told an age or a count", async () => {
  const { p, old, left, folder, latest } = await withOldRuns(4);
  expect(p.everythingIn(folder(latest)).match(/ANSWER 2/g)).toHaveLength(1);
  expect(await p.json(["prune"])).toMatchObject({ code: 2, error: { code: "usage.option-value" } });
  expect(await p.json(["prune", "--keep", "1", "--suite", "b"])).toMatchObject({ code: 2 });
  expect((await p.cli("prune", "--keep", "1", "--dry-run")).stdout).toContain("Would remove 4 old runs");
  expect(left()).toEqual([...old, latest]);

  await p.cli("prune", "--older-than", "2020-01-02");
  expect(left()).toEqual([...old.slice(1), latest]);
  await p.cli("prune", "--older-than", "30d", "--keep", "3");
  expect(left()).toEqual([...old.slice(2), latest]);
  expect(reasons(await p.json(["prune", "--keep", "0"]))).toEqual({ [latest]: "baseline" });
  expect(left()).toEqual([latest]);
});

overlapping(
  "prune spares baselines, labelled runs, what can be resumed or not be read, and all under a hold",
  async () => {
    const { p, old, left, folder, latest, attempts } = await withOldRuns(5);
    const [baseline, labelled, killed, damaged, plain] = old;
    const gate = (await p.run(["--baseline", baseline, "--rule", "strict"])).artifact.id;
    const label = { id: attempts[0].id, run: labelled, judge: "kind", labeler: "anna", passed: true };
    p.write({ "evals/labels/a.jsonl": `${JSON.stringify(label)}\n`, [join(folder(damaged), "run.json")]: "{" });
    rmSync(join(p.dir, folder(killed), "run.json"));

    await p.cli("hold", "place", "--all", "--reason", "a dispute");
    expect((await p.json(["prune", "--keep", "1"])).result.removed).toEqual([]);
    await p.cli("hold", "release", (await p.json(["hold", "list"])).result[0].id);

    const pruned = await p.json(["prune", "--keep", "1"]);
    expect(pruned.result.removed).toMatchObject([{ id: plain }]);
    expect(pruned.stderr).toContain("It is not pruned.");
    expect(reasons(pruned)).toEqual({
      [latest]: "baseline",
      [baseline]: "baseline",
      [labelled]: "labels",
      [killed]: "unfinished",
    });
    await p.cli("prune", "--keep", "1", "--unfinished");
    expect(left()).toEqual([baseline, labelled, damaged, latest, gate].sort());
  },
);

overlapping("the config's prune applies after each run", async () => {
  const { p, left, latest } = await withOldRuns(2);
  p.write({ "stillpass.config.yaml": "prune: { olderThan: 30d }" });
  expect((await p.cli("run")).stdout).toContain("Removed 2 old runs");
  expect(left()).toHaveLength(2);
  expect(left()).toContain(latest);
});

overlapping("a hold on one job spares the runs of the case that was kept from it", async () => {
  const { p, old, left, folder, latest } = await withOldRuns(2);
  await p.node();
  const [job] = readdirSync(join(p.dir, ".stillpass/spool")).map((name) => name.replace(".json", ""));
  const file = join(folder(old[0]), "run.json");
  p.write({ [file]: p.read(file).replace(',"attempts":[', `,"kept":{"job":"${job}"}$&`) });
  expect((await p.cli("hold", "place", "--job", "last", "--reason", "a dispute")).code).toBe(0);
  expect(reasons(await p.json(["prune", "--keep", "1"]))).toEqual({ [old[0]]: "hold" });
  expect(left()).toEqual([old[0], latest]);
});
