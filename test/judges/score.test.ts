import { expect, test } from "vitest";
import { ASK, model, project } from "../support/project.js";
import { POLITE, verdict } from "./support.js";

const suite = (checks: string, expectation = "ok") => `${ASK}
  export default { repeats: 2, setup: () => ({ refunds: 0 }), checks: [${checks}],
    agent: (input, { state }) => (state.refunds++, ask(input)),
    cases: ["a", "b", "c", "d"].map((input) => ({ input, expect: { contains: "${expectation}" } })) };`;
const ONCE = '{ name: "once", run: ({ state }) => state.refunds === 1 }';
const NOT_B = '{ name: "not b", run: ({ input, trace }) => input !== "b" && trace.modelCalls.length === 1 }';

let main: { text: string; first: Awaited<ReturnType<ReturnType<typeof project>["run"]>> } | undefined;

/** A project with a run in main.json, which is made once. */
async function scoredProject() {
  const provider = await model(({ messages }) =>
    messages.length > 1 ? verdict({ polite: true, warm: false }) : "ok then",
  );
  const made = project({ "a.eval.ts": suite(`${ONCE}, ${POLITE}`) }, provider.env);
  main ??= { first: await made.run(["--report", "main.json"]), text: made.read("main.json") };
  made.write({ "main.json": main.text });
  provider.requests.length = 0;
  return { ...made, provider, first: main.first };
}

test("score applies today's checks, and keeps what needs state or has not changed", async () => {
  const { write, json, provider, first } = await scoredProject();
  write({ "a.eval.ts": suite(`${ONCE}, ${NOT_B}, ${POLITE}`) });
  const { code, result } = await json(["score", "main.json"]);
  const [scored] = result.runs;
  expect([code, provider.requests.length]).toEqual([0, 0]);
  expect(scored).toMatchObject({ scoredFrom: first.artifact.id, summary: { passRate: 0.75, spentUsd: 0 } });
  expect(scored.cases[0].attempts[0]).toMatchObject({
    id: first.attempts[0].id,
    trace: first.attempts[0].trace,
    checks: [
      { name: "expect" },
      { name: "once", status: "passed", kept: true },
      { name: "not b", status: "passed" },
      { name: "tone", kept: true },
    ],
  });
  expect(scored.cases[1].attempts[0]).toMatchObject({ status: "failed", reason: "not b: returned false" });
  expect((await json(["run", "--resume"])).error.code).toBe("run.not-resumable");
});

test("a changed judge is asked again, and a new check that needs state is an error", async () => {
  const { write, json, provider } = await scoredProject();
  write({ "a.eval.ts": suite(POLITE.replace("polite: ", "warm: ")) });
  const { result } = await json(["score", "main.json"]);
  expect([result.runs[0].summary.passRate, provider.requests.length]).toEqual([0, 8]);

  write({ "a.eval.ts": suite('{ name: "new", run: ({ state }) => state.refunds > 0 }') });
  const needy = await json(["score", "main.json"]);
  expect([needy.code, needy.result.runs[0].cases[0].attempts[0].reason]).toEqual([
    6,
    expect.stringContaining("needs the attempt's state"),
  ]);
});

test("a gate scores its baseline again when only the grading changed", async () => {
  const { write, run, read } = await scoredProject();
  write({ "a.eval.ts": suite(`${ONCE}, ${NOT_B}, ${POLITE}`, "then") });
  const { code, artifact, warnings } = await run(["--baseline", "main.json", "--rule", "strict"]);
  expect([code, artifact.baseline.verdict]).toEqual([0, "unchanged"]);
  expect(artifact.baseline.cases[1]).toMatchObject({
    name: "b",
    status: "unchanged",
    before: { passed: 0, scored: 2 },
  });
  expect(warnings.map(({ code }) => code)).toContain("baseline.scored-again");
  expect(JSON.parse(read(`.stillpass/runs/${artifact.baseline.run.id}/run.json`)).scoredFrom).toBeDefined();
});

test("a changed check that needs state leaves its cases uncompared", async () => {
  const { write, run } = await scoredProject();
  write({ "a.eval.ts": suite(`${ONCE.replace("=== 1", ">= 0")}, ${POLITE}`) });
  const { code, artifact } = await run(["--baseline", "main.json"]);
  expect([code, ...new Set(artifact.baseline.cases.map(({ status }) => status))]).toEqual([6, "changed"]);
});
