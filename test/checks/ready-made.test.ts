import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { measureRetrieval } from "../../src/checks/measures/retrieval.js";
import { measureSimilarity } from "../../src/checks/measures/similarity.js";
import { referenceAnswer, referenceSources } from "../../src/suite/ready-made/reference.js";
import { overlapping } from "../support/overlapping.js";
import { model, project, repository } from "../support/project.js";

const step = (result: unknown, more = {}) => ({
  kind: "retrieval",
  name: "search",
  turn: 1,
  args: {},
  status: "succeeded",
  result,
  ...more,
});
const measured = (steps: object[], sources: unknown, options = {}, gaps?: object[]) =>
  ["retrievalRecall", "retrievalPrecision"].map((measure) =>
    measureRetrieval(
      { measure, ...options },
      { trace: { steps, gaps }, reference: { sources } },
      { mask: (text) => text },
    ),
  );
const scores = (...args: Parameters<typeof measured>) => measured(...args).map(({ score }) => score);

test("recall and precision are those of sets, however the items are ordered, repeated or split between calls", () => {
  const ids = fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 1 });
  fc.assert(
    fc.property(ids, ids, ids, (first, second, sources) => {
      const [got, wanted] = [new Set([...first, ...second]), new Set(sources)];
      const hits = [...got].filter((id) => wanted.has(id)).length;
      const steps = [step(first.map((id) => ({ id }))), step(second.map(String))];
      expect(scores(steps, sources)).toEqual([hits / wanted.size, hits / got.size]);
    }),
    { seed: 20 },
  );
});

const asTool = { kind: "tool", name: "mcp__docs__find" };

test.for([
  ["the first k of each call", [step(["a", "x", "b"]), step(["y", "z", "c"])], { k: 2 }, [1 / 3, 1 / 4]],
  [
    "a tool's result on the wire",
    [step('{"hits":[{"meta":{"doc":"a"}}]}', asTool)],
    { from: "find", list: "hits", field: "meta.doc" },
    [1 / 3, 1],
  ],
  ["quotations", [step(["it is a\n and b", "none"])], { match: "contains" }, [2 / 3, 1 / 2]],
  [
    "the last turn that retrieved",
    [step(["a"]), step(["b", "x"], { turn: 2 }), { kind: "model", turn: 3 }],
    {},
    [1 / 3, 1 / 2],
  ],
  ["an empty result", [step([])], {}, [0, 0]],
  ["a retriever that threw", [step(undefined, { status: "failed" })], {}, [0, 0]],
  ["no retrieval", [step(["a"], asTool)], {}, [0, 0]],
  ["a stub", [step(["a"], { stubbed: true })], {}, [null, null]],
  ["a result that was not seen", [step(undefined, { status: "requested" })], {}, [null, null]],
])("scores of %s", ([, steps, options, expected]) => {
  expect(scores(steps, ["a", "b", "c"], options)).toEqual(expected);
});

test("a pass mark decides, and what is unknown or unreadable meets none", () => {
  expect(measured([step(["a", "b", "x", "y"])], ["a", "b", "c"], { passAt: 0.67 })).toMatchObject([
    { passed: true, reason: 'retrieved 2 of 3 sources. It missed "c", and got "a", "b", "x", "y"' },
    { passed: false, reason: '2 of 4 retrieved are sources. It also got "x", "y"' },
  ]);
  const many = Array.from({ length: 300 }, (_, id) => id);
  expect(measured([step(many.slice(1))], many, { passAt: 1 })).toMatchObject([{ passed: false }, { passed: true }]);
  expect(scores([step(["a"])], [])).toEqual([null, null]);
  expect(() => scores([step(["a"])], [], { passAt: 1 })).toThrow("the case lists no sources");
  expect(() => scores([step({ docs: [] })], ["a"])).toThrow("Set `list` to where it is, under docs");
  expect(() => scores([step([{ url: "a" }])], ["a"])).toThrow(/Set `field`.* under url/);
  expect(() => scores([step(["a"])], ["a"], {}, [{ missing: "tool-calls", reason: "a call went unseen" }])).toThrow(
    "went unseen",
  );
});

test("a reference is read as a list, a table's cell or several columns", () => {
  const read = (sources: unknown, match?: "contains") => referenceSources({ sources }, match);
  expect([read("a; b,c"), read({ first: "a", second: 7 }), read("a, b", "contains")]).toEqual([
    ["a", "b", "c"],
    ["a", "7"],
    ["a, b"],
  ]);
  expect([read("['a', 'b']"), read([{ id: "a" }]), read(null), referenceSources("a", undefined)]).toEqual(
    Array(4).fill(undefined),
  );
  expect([read("[a, b]"), read("[1] a; [2] b")]).toEqual([undefined, ["[1] a", "[2] b"]]);
  expect([42, { answer: "Yes", sources: [] }, { sources: ["a"] }, { total: 7 }, " "].map(referenceAnswer)).toEqual([
    "42",
    "Yes",
    undefined,
    '{"total":7}',
    undefined,
  ]);
});

test("a cosine just under its mark fails", async () => {
  const embed = async () => ({
    text: "",
    vectors: [
      [1, 0],
      [0.986, Math.sqrt(1 - 0.986 ** 2)],
    ],
  });
  const spec = { measure: "similarity", model: "a/b", passAt: 0.99 } as const;
  expect(await measureSimilarity(spec, { turns: [{ output: "Yes" }], reference: "No" }, embed)).toMatchObject({
    passed: false,
  });
});

test("similarity is the cosine, and is undecided without two embeddings", async () => {
  const of = (vectors: number[][], output = "Yes") =>
    measureSimilarity({ measure: "similarity", model: "a/b" }, { turns: [{ output }], reference: "No" }, async () => ({
      text: "",
      vectors,
    }));
  expect(
    (
      await of([
        [3, 4],
        [8, 6],
      ])
    ).score,
  ).toBeCloseTo(0.96);
  expect([
    (
      await of([
        [1, 0],
        [-1, 1],
      ])
    ).score,
    (await of([], " ")).score,
  ]).toEqual([0, 0]);
  for (const vectors of [[], [[1], [1, 2]], [[0], [1]]]) await expect(of(vectors)).rejects.toThrow("two embeddings");
});

overlapping("each is an ordinary check or judge, with one hash in code and in YAML, and replays", async () => {
  const shown = {};
  const provider = await model(({ messages, lastUser }) => {
    const [, criterion] = /^ {2}"(.+)": \{ "reason"/m.exec(messages[0].text);
    shown[criterion] = Object.keys(JSON.parse(lastUser));
    return JSON.stringify({ [criterion]: { reason: "It mostly does.", level: 4 } });
  });
  const options = {
    retrievalRecall: {},
    faithfulness: { model: "anthropic/claude-haiku-5-5" },
    answerRelevance: { model: "anthropic/claude-haiku-5-5", passAt: 0.75 },
    referenceAgreement: { model: "anthropic/claude-haiku-5-5" },
    similarity: { model: "openai/text-embedding-3-small" },
  };
  const checks = [...Object.entries(options), ["similarity", { model: "google/gemini-embedding-001", name: "gemini" }]];
  const cases = [{ input: "a", reference: { answer: "Found", sources: ["a", "b"] } }, { input: "b" }];
  const rest = { repeats: 1, agent: { module: "./agent.js" }, cases };
  const where = project(
    {
      "agent.js": `import { traced } from "stillpass";
        export default async (id) => (await traced("search", () => [id], { kind: "retrieval" })(), "Found");`,
      "code.eval.js": `import * as made from "stillpass/checks";
        export default { ...${JSON.stringify(rest)}, checks: ${JSON.stringify(checks)}.map(([kind, options]) => made[kind](options)) };`,
      "yaml.eval.yaml": JSON.stringify({
        ...rest,
        checks: ["retrievalRecall", ...checks.slice(1).map(([kind, given]) => ({ [kind]: given }))],
      }),
    },
    provider.env,
  );
  const { result, stderr, attempts } = await where.run(["--record"]);
  const scoresOf = ({ checks }) => checks.map(({ score }) => score && Number(score.toFixed(6)));
  expect(attempts.map(scoresOf)).toEqual([
    [0.5, 0.75, 0.75, 0.75, 1, 1],
    [null, 0.75, 0.75, null, null, null],
  ]);
  expect(result.runs[1].checks).toEqual(result.runs[0].checks);
  expect(shown).toEqual({
    supported: ["task", "trace", "answer"],
    relevant: ["task", "answer"],
    agrees: ["task", "reference", "answer"],
  });
  expect(stderr).toContain('1 case without a list of texts in `reference.sources`, which "retrievalRecall" needs');

  await provider.close();
  expect((await where.run(["yaml", "--replay"])).attempts.map(scoresOf)).toEqual(attempts.map(scoresOf));
});

overlapping("a mistake in one is named before anything runs", async () => {
  const suite = (checks: string) => `agent: { command: [cat] }\ncases: [{ input: a, reference: b }]\nchecks: ${checks}`;
  const where = project({
    "a.eval.yaml": suite("[retrievalRecal, faithfulness, retrievalRecall: { kk: 1 }, faithfulnes: { model: a/b }]"),
    "b.eval.yaml": suite("[similarity: { model: anthropic/claude-haiku-5-5 }]"),
  });
  const { stderr } = await where.cli("check");
  for (const told of [
    'Did you mean "retrievalRecall"',
    "faithfulness: { model:",
    "retrievalRecall.kk` is not a known key",
    'Did you mean "faithfulness"',
    "cannot be asked for embeddings",
  ])
    expect(stderr).toContain(told);
});

overlapping("the example's broken retriever turns the gate red on its scores alone", async () => {
  const where = project({});
  cpSync(join(repository, "examples/rag"), where.dir, { recursive: true });
  symlinkSync(join(repository, "node_modules"), join(where.dir, "../node_modules"));
  expect((await where.run(["--report", "base.json", "--concurrency", "2"])).code).toBe(0);
  where.write({ "agent.ts": where.read("agent.ts").replace("TOP_K = 3", "TOP_K = 1") });
  const { code, artifact, attempts } = await where.run(["--baseline", "base.json", "--concurrency", "2"]);
  expect(attempts.map(({ checks }) => checks[0].score)).toEqual(attempts.map(() => 0.5));
  expect([code, artifact.baseline.verdict, artifact.summary.passRate]).toEqual([5, "regressed", 1]);
  const fell = artifact.baseline.measures.filter(({ status }) => status === "regressed");
  expect(fell.map(({ name }) => name)).toEqual(["retrievalRecall", "referenceAgreement"]);
});
