import { expect, test } from "vitest";
import { ASK, model, project } from "../support/project.js";

test("init, check, run, show and a gate work in an empty project", async () => {
  const { cli, run } = project({});
  expect(await cli("init")).toMatchObject({ code: 0, stdout: expect.stringContaining("evals/first.eval.ts") });
  expect((await cli("check")).stdout).toMatch(/first +3 cases/);
  const { code, artifact } = await run();
  expect(code).toBe(0);
  expect(artifact.summary).toMatchObject({ cases: 3, attempts: 9, passRate: 1, spentUsd: null });
  expect((await cli("show", "last")).stdout).toMatch(/opening hours +✓✓✓ +yes +yes/);
  expect((await cli("run", "--baseline", "last")).code).toBe(0);
  expect((await cli("init")).code).toBe(4);
});

test("an agent's model call is traced and priced", async () => {
  const provider = await model({ text: "Paris", usage: { inputTokens: 1000, outputTokens: 100 } });
  const suite = `${ASK} export default { agent: (q) => ask(q), cases: [{ input: "Capital?", expect: { equals: "Paris" } }] };`;
  const { attempts } = await project({ "a.eval.ts": suite }, provider.env).run(["--repeats", "1"]);
  expect(attempts).toMatchObject([{ status: "passed", trace: { steps: [{ kind: "model", inputTokens: 1000 }] } }]);
  expect(attempts[0].usd).toBeCloseTo(0.00021, 10);
});
