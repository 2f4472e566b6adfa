import { expect, test } from "vitest";
import { model, project } from "../support/project.js";
import { POLITE, verdict } from "./support.js";

test("calibrate holds a real run's verdicts against labels, and leaves out what the judge could not decide", async () => {
  const provider = await model(({ messages }) => {
    const { task } = JSON.parse(messages[1].text);
    return task === "10" ? "No idea" : verdict({ polite: Number(task) < 6 });
  });
  const cases = "Array.from({ length: 11 }, (_, index) => ({ input: String(index) }))";
  const { run, write, json } = project(
    { "a.eval.ts": `export default { repeats: 1, agent: (input) => input, checks: [${POLITE}], cases: ${cases} };` },
    provider.env,
  );
  const { attempts } = await run();
  const labels = attempts.map(({ id }, index) => ({ id, judge: "tone", labeler: "second", passed: index < 5 }));
  write({ "evals/labels/a.jsonl": labels.map((label) => JSON.stringify(label)).join("\n") });
  const { code, result } = await json(["calibrate"]);
  expect([code, result.matched, result.unmatched.unjudged]).toEqual([0, 10, 1]);
  // They agree on 0.9, and would on 0.6 × 0.5 + 0.4 × 0.5 by chance.
  expect(result.judges[0]).toMatchObject({
    labelers: [{ kappa: { estimate: expect.closeTo(0.8, 10) } }],
    disagreements: [{ case: "5", judgePassed: true }],
    passRates: [{ passed: 6, judged: 10, corrected: { estimate: expect.closeTo(0.5, 10) } }],
  });
});
