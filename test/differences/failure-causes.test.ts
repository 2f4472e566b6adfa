import { expect, test } from "vitest";
import { causesOf } from "../../src/differences/index.js";
import { attempt } from "../html/support.js";
import { project } from "../support/project.js";

const SUITE = `
import { defineSuite, traced } from "stillpass";
const expectations = (n) => [
  { equals: "x" + n },
  { contains: ["a; does not equal " + n, "long ".repeat(50 * n)], notContains: "answer" },
  { matches: new RegExp("z{" + n + "}") },
  { number: 100 + n },
  { json: { n } },
  { schema: { type: "array" } },
  { tools: { required: ["absent", { name: "pay", args: { n: -n, note: "long ".repeat(50) } }], forbidden: ["pay"] } },
  { tools: { ordered: ["pay", { name: "ship", args: { n } }] } },
  { tools: { invariants: { pay: () => false } }, skills: { required: ["policy"] } },
  { maxSeconds: 0.001 },
];
export default defineSuite({
  name: "s",
  repeats: 1,
  async agent(n) {
    await new Promise((done) => setTimeout(done, 5));
    traced("pay", () => "ok")({ n });
    return 'the "answer"; took ' + n;
  },
  cases: [1, 2].flatMap((n) => expectations(n).map((expect, at) => ({ name: n + "/" + at, input: n, expect }))),
});`;

test("each expectation that really broke is one cause, whatever its values", async () => {
  const { attempts } = await project({ "s.eval.ts": SUITE }).run();
  const titles = attempts.map((one) => causesOf(one).map(({ title }) => title));
  expect(titles.slice(10)).toEqual(titles.slice(0, 10));
  expect(titles.slice(0, 10)).toEqual([
    ["The answer is not the expected one"],
    ["The answer lacks required text", "The answer holds forbidden text"],
    ["The answer does not match its pattern"],
    ["The answer is not the expected number"],
    ["The answer holds no JSON"],
    ["The answer holds no JSON"],
    [
      "Required tool absent is missing",
      "Required tool pay was called, but not as expected",
      "Forbidden tool pay was called",
    ],
    ["Tool ship is missing from the expected order"],
    ["Required skill policy is missing", "The invariant of pay is broken"],
    ["It took longer than maxSeconds"],
  ]);
});

test.each([
  ["the customer was not told 327, 1000", "the customer was not told 23.5", "The customer was not told …"],
  ['order "A" of a@b.se wasn\'t found', "order 'B c' of c@d.se wasn't found", "Order … of … wasn't found"],
  ["expected Paris, got London", "expected Rome, got New York", "Expected …, got …"],
  ['HTTP 500: {"id":1}\n at x', 'HTTP 500: {"id":"b"}', "HTTP 500: …"],
])("free reasons group without their values: %s", (one, other, title) => {
  for (const reason of [one, other]) expect(causesOf(attempt("failed", null, { reason }))).toMatchObject([{ title }]);
});

test("a judge's causes are its missed criteria", () => {
  const judge = { model: "m", hash: "h", missed: ["polite", "short"], usd: null };
  const causes = causesOf(
    attempt("failed", null, { checks: [{ name: "tone", status: "failed", reason: "Rude.", judge }] }),
  );
  expect(causes.map(({ title }) => title)).toEqual(["Criterion not met: polite", "Criterion not met: short"]);
});
