import { expect, test } from "vitest";
import { ASK, model, project } from "../support/project.js";

test.each([
  [["compare", "start", "--variant", "draft", "--variant", "model=m"], "--variant was given twice"],
  [["run", "--profile", "a", "--profile", "b"], "--profile was given twice"],
  [["run", "--report", "--shadow"], "--report needs a value"],
])("%j is refused", async (args, words) => {
  expect(await project({}).json(args)).toMatchObject({ code: 2, error: { message: expect.stringContaining(words) } });
});

test("another provider's model is not sent to the agent's", async () => {
  const provider = await model("ok");
  const p = project(
    {
      "a.eval.js": `${ASK} export default { agent: (input) => ask(input), cases: [{ input: "a" }] };`,
      "stillpass.config.yaml": 'profiles: { p: { models: { "*": anthropic/claude-haiku-4-5 } } }',
    },
    provider.env,
  );
  expect([(await p.run(["--profile", "p"])).error.code, provider.requests.length]).toEqual(["run.other-provider", 0]);
});
