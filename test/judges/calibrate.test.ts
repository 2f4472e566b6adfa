import { expect, test } from "vitest";
import { model, project } from "../support/project.js";
import { POLITE, verdict } from "./support.js";

test("a real run is labelled in a blind sheet and calibrated, leaving out what the judge could not decide", async () => {
  const provider = await model(({ messages }) => {
    const { task } = JSON.parse(messages[1].text);
    return task === "10" ? "No idea" : verdict({ polite: Number(task) < 6 });
  });
  const cases = "Array.from({ length: 11 }, (_, index) => ({ input: String(index) }))";
  const { run, read, write, json } = project(
    {
      "a.eval.ts": `export default { repeats: 1, agent: (input) => "=" + input, checks: [${POLITE}], cases: ${cases} };`,
    },
    provider.env,
  );
  await run();
  expect((await json(["calibrate", "--sheet", "l.csv"])).result.rows).toBe(10);
  const sheet = read("l.csv");
  expect(sheet).toContain(',tone,It is polite,User: 7,," =7",');
  expect(sheet).not.toMatch(/true|false/);
  write({ "l.csv": sheet.replace(/(=(\d)",[^,]*,)/g, (_, before, answer) => before + (answer < 5 ? "yes" : "no")) });
  const [{ code, result }, again] = await Promise.all([
    json(["calibrate", "--labels", "l.csv"]),
    json(["calibrate", "--sheet", "l.csv"]),
  ]);
  expect([code, result.matched, again.code]).toEqual([0, 10, 4]);
  // They agree on 0.9, and would on 0.6 × 0.5 + 0.4 × 0.5 by chance.
  expect(result.judges[0]).toMatchObject({
    labelers: [{ kappa: { estimate: expect.closeTo(0.8, 10) } }],
    disagreements: [{ case: "5", judgePassed: true }],
    passRates: [{ passed: 6, judged: 10, corrected: { estimate: expect.closeTo(0.5, 10) } }],
  });
});
