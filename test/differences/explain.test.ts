import { join } from "node:path";
import { expect, test } from "vitest";
import { type Attempt, type CaseResult, readArtifact, type StoredRun } from "../../src/artifact/index.js";
import { atOnce } from "../../src/base/stepwise.js";
import { explain, findingEdits, symptomOf } from "../../src/differences/index.js";
import { candidatesOf } from "../../src/explain/why-candidates.js";
import { RunRedactor } from "../../src/jobs/governance/redact-run.js";
import { storeRun } from "../html/support.js";
import { project } from "../support/project.js";

let ids = 0;
const asked = (system: string, more = {}) => ({
  ...{ kind: "model", id: `s${++ids}`, parent: null, turn: 1, provider: "openai", requestedModel: "m", text: "" },
  messages: [
    { role: "system", text: system },
    { role: "user", text: "Hello" },
  ],
  ...more,
});
const called = (name: string) => ({ kind: "tool", id: `s${++ids}`, parent: null, turn: 1, name, args: {} });
const attempt = (steps: object[], more = {}) =>
  ({ repeat: 1, status: "passed", output: "ok", checks: [], trace: { steps }, ...more }) as unknown as Attempt;

/** As 0.1.0 stored them: with no tools and no parameters. */
function runOf(attempts: Record<string, Attempt[]>) {
  const cases = Object.entries(attempts).map(([name, own]) => ({ name, inputHash: name, attempts: own }) as CaseResult);
  return {
    head: { summary: { cases: cases.length } },
    cases: (indexes = [...cases.keys()]) => indexes.map((at) => cases[at]),
  } as unknown as StoredRun;
}
const byCase = (names: string[], steps: (name: string) => object[]) =>
  runOf(Object.fromEntries(names.map((name) => [name, [attempt(steps(name))]])));
const texts = (before: StoredRun, now: StoredRun) =>
  explain(before, now).edits.map(({ before, after }) => [before, after]);

test("an edit to a template is one edit, however each case fills it in, and what a run does not hold is unknown", () => {
  const names = ["Ann", "Bo", "Cy"];
  const before = byCase(names, (name) => [asked(`You serve ${name}. Greet the customer ${name} by name.`)]);
  const now = byCase(names, (name) => [asked(`You serve ${name}. Never greet the customer ${name} by name.`)]);
  expect(explain(before, now)).toMatchObject({
    edits: [{ after: "Never greet the customer Ann by name.", cases: 3, varies: true }],
    unknown: [expect.stringContaining("Tools and parameters were not compared")],
  });
  const unseen = runOf({ Ann: [attempt([], { trace: null })] });
  expect(explain(before, unseen)).toMatchObject({
    cases: 0,
    edits: [],
    unknown: [expect.stringContaining("No request was seen")],
  });
});

test("an edit that is worded differently by case is shown as the case that fell has it", () => {
  const now = runOf({
    a: [attempt([asked("Help. Always ask before a refund.")])],
    b: [attempt([asked("Help. Never ask before a refund.")], { status: "failed" })],
  });
  expect(
    texts(
      byCase(["a", "b"], () => [asked("Help.")]),
      now,
    ),
  ).toEqual([[null, "Never ask before a refund."]]);
});

test("what is undone in any case's request holds no one case's words", () => {
  const before = byCase(["Ann", "Bo"], (name) => [asked(`Help. Be brief. Greet the customer ${name} by name.`)]);
  const now = byCase(["Ann", "Bo"], () => [asked("Help.")]);
  const { others } = atOnce(findingEdits(before, now, symptomOf(undefined), () => {})).undo;
  expect(others.flatMap(({ undos }) => undos)).toMatchObject([{ patches: [{ text: " Be brief." }] }]);
});

test("a parameter that changed only in the first call is listed, and is not undone in all", () => {
  const choosing = (first: string) => {
    const steps = [asked("Help."), asked("Help.", { messages: [{ role: "tool", text: "ok" }] })];
    const requests = [first, "auto"].map((parameters, at) => ({
      ...{ steps: [steps[at].id], instructions: steps[0].id, tools: "none", parameters },
    }));
    const parts = { none: [], auto: { tool_choice: "auto" }, required: { tool_choice: "required" } };
    return { ...runOf({ a: [attempt(steps, { requests })] }), requests: parts };
  };
  expect(explain(choosing("auto"), choosing("required")).edits).toMatchObject([
    { name: "tool_choice", before: '"auto"', after: '"required"', untested: "it differs from call to call" },
  ]);
  expect(explain(choosing("required"), choosing("required")).edits).toEqual([]);
});

test("two stages of a pipeline with much the same instructions are told apart", () => {
  const stages = (second: string) =>
    byCase(["a"], () => [asked("Translate it into French."), asked(`Translate it into ${second}.`)]);
  expect(texts(stages("German"), stages("Dutch"))).toEqual([["Translate it into German.", "Translate it into Dutch."]]);
});

test("a router that now picks another specialist has edited only its own prompt", () => {
  const routed = (router: string, pick: (name: string) => string) =>
    byCase(["a", "b"], (name) => [asked(router), asked(pick(name))]);
  const before = routed("Pick a team.", (name) => (name === "a" ? "You handle bills." : "Track every parcel."));
  const now = routed("Pick a team. Prefer shipping.", () => "Track every parcel.");
  expect(texts(before, now)).toEqual([[null, "Prefer shipping."]]);
});

test("shifts weigh each case alike, leave follow-ups out, and count errors that left a case unscored", () => {
  const good = attempt([asked("Help."), called("get_order")]);
  const idle = attempt([asked("Help.")], { status: "failed", reason: "gave up" });
  const refused = attempt([asked("Help.", { error: "HTTP 400" })], { status: "error", reason: "provider error" });
  const before = runOf({ a: [good], b: [good, good, good], c: [good] });
  const now = runOf({ a: [idle, { ...idle, followUp: true }], b: [good, good, good], c: [refused] });
  expect(explain(before, now)).toMatchObject({
    shifts: [
      { kind: "failure", name: "Gave up", before: 0, now: 1 / 2 },
      { kind: "tool-calls", name: "get_order", before: 1, now: 1 / 2 },
      { kind: "answers-without-call", before: 0, now: 1 / 2 },
      { kind: "provider-errors", before: 0, now: 1 / 3 },
    ],
    typical: { case: "a", divergence: ["The baseline calls ", "get_order", "; this run answers", "", "."] },
  });
});

test("of more passages than a search takes, neighbours are tried together, and none is left out", () => {
  const long = (count: number) =>
    byCase(["a"], () => [asked(["Help.", ...Array.from({ length: count }, (_, at) => `Rule ${at}.`)].join(" "))]);
  const { edits, moreEdits } = explain(long(0), long(450));
  expect([edits.length, moreEdits]).toEqual([200, 250]);
  const { candidates, untested } = candidatesOf([...edits, ...edits, ...edits.slice(0, 50)]);
  expect([candidates.length, candidates.flatMap((one) => one.edits).length, untested]).toEqual([150, 450, []]);
});

test("erasing a case removes the explanation, which may quote it", () => {
  const path = join(project({}).dir, "run.json");
  const explanation = explain(
    byCase(["a"], () => [asked("Help.")]),
    byCase(["a"], () => [asked("Help. Ann lives in Oslo.")]),
  );
  const cases = [{ name: "a", inputHash: "a", gradingHash: "a", passed: 0, scored: 0, attempts: [] }];
  storeRun(path, cases, { repeats: 1, baseline: { regressed: [], cases: [], explanation } } as never);
  expect(JSON.stringify(readArtifact(path).head)).toContain("Oslo");
  new RunRedactor(new Map([["a", "erased 1"]]), new Map(), "s").artifact(path);
  expect(JSON.stringify(readArtifact(path).head)).not.toContain("Oslo");
});
