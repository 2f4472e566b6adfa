import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { playJournal } from "../../src/artifact/journal.js";
import { splitJsonFile } from "../../src/artifact/json-ranges.js";
import { readArtifact } from "../../src/artifact/read.js";
import { journalIfKilled } from "../support/journal.js";
import { project } from "../support/project.js";

/** The text with a few of its bytes dropped or replaced, by signs of JSON and by half a character. */
const damaged = (text: string) =>
  fc
    .tuple(fc.nat(), fc.nat(3), fc.array(fc.constantFrom(...Buffer.from('"\\{}[],:0\né')), { maxLength: 2 }))
    .map(([place, dropped, added]) => {
      const bytes = Buffer.from(text);
      const at = place % bytes.length;
      return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + dropped)]);
    });

test("the readers take any layout, and refuse or pass over what is damaged", async () => {
  const p = project({
    "a.eval.ts": `export default { agent: (q) => q, cases: [{ input: 'é"]}' }, { input: { cases: [{}] } }] };`,
  });
  const { artifact } = await p.run(["--report", "run.json"]);
  const { cases, ...head } = artifact;
  const text = p.read("run.json");
  const shown = (contents: string | Buffer) => {
    p.write({ "copy.json": contents });
    const stored = readArtifact(join(p.dir, "copy.json"));
    return { ...stored.head, cases: [...stored.cases()] };
  };
  for (const layout of [
    JSON.stringify(artifact),
    `\ufeff${JSON.stringify({ cases, ...head }, null, "\t").replaceAll("\n", "\r\n")}`,
  ]) {
    expect(shown(layout)).toEqual(artifact);
  }
  const refused = [
    [text.slice(0, -20), "run.invalid"],
    ["", "run.invalid"],
    [text.replace("]},\n{", "]}\n{"), "run.invalid"],
    [JSON.stringify({ ...head, cases: cases.slice(1) }), "run.invalid"],
    [JSON.stringify({ ...artifact, version: 99 }), "run.unknown-version"],
  ];
  for (const [contents, code] of refused) expect(() => shown(contents)).toThrow(expect.objectContaining({ code }));
  expect(await p.json(["show", "copy.json"])).toMatchObject({ code: 2, error: { code: "run.unknown-version" } });

  const refusalOf = (contents: Buffer) => {
    try {
      return shown(contents) && "none";
    } catch (thrown) {
      return thrown.code;
    }
  };
  fc.assert(
    fc.property(damaged(text), (bytes) => /^(none|run\.(invalid|unknown-version))$/.test(refusalOf(bytes))),
    { seed: 1, numRuns: 200 },
  );

  const journal = journalIfKilled(join(p.dir, ".stillpass/runs", artifact.id));
  const rangesHold = async (bytes: Buffer) => {
    p.write({ "copy.jsonl": bytes });
    const onAttempt = (_, attempt, range) => expect(JSON.parse(bytes.toString("utf8", ...range))).toEqual(attempt);
    expect(await playJournal(join(p.dir, "copy.jsonl"), { onAttempt, onCharge() {} }, 0)).toBe(
      bytes.lastIndexOf("\n") + 1,
    );
  };
  await fc.assert(fc.asyncProperty(damaged(journal), rangesHold), { seed: 1, numRuns: 200 });
});

test("splitting finds what JSON.parse finds, wherever a chunk ends, and never in a cut file", () => {
  const p = project({});
  const path = join(p.dir, "file.json");
  const text = fc.string({
    unit: fc.constantFrom('"', "\\", "{", "}", "[", "]", ",", ":", "é", "😀", "cases", '"cases'),
  });
  const object = fc.object({ key: text, values: [text, fc.integer(), fc.constant(null)], maxDepth: 2, maxKeys: 3 });
  const split = (contents: string | Buffer) => {
    p.write({ "file.json": contents });
    const { rest, items } = splitJsonFile(path, "cases", Infinity);
    const bytes = readFileSync(path);
    return { ...JSON.parse(rest), cases: items.map((range) => JSON.parse(bytes.toString("utf8", ...range))) };
  };
  const layout = fc.constantFrom("", " ", "\t");
  fc.assert(
    fc.property(object, fc.array(object), object, layout, fc.nat(), (before, cases, after, indent, place) => {
      const json = Buffer.from(JSON.stringify(Object.assign({ ...before, cases }, after, { cases }), null, indent));
      const at = place % json.length;
      expect(split(Buffer.concat([Buffer.alloc(2 ** 20 - at, " "), json]))).toEqual(JSON.parse(json.toString()));
      expect(() => split(json.subarray(0, at))).toThrow(SyntaxError);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("outputs of twice the heap are written, resumed, shown and used as a baseline", async () => {
  const suite = `export default { repeats: 1, concurrency: 2, agent: (n) => n + "x".repeat(200_000),
    cases: Array.from({ length: 500 }, (_, input) => ({ input, expect: { contains: "x" } })) };`;
  const { cli } = project({ "a.eval.ts": suite }, { NODE_OPTIONS: "--max-old-space-size=48" });
  for (const args of ["run --report base.json", "run --resume", "show base.json", "run --baseline base.json"]) {
    expect(await cli(...args.split(" "))).toMatchObject({ code: 0, stdout: expect.stringContaining("100%") });
  }
});
