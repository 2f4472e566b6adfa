import { expect } from "vitest";
import { createHarness, describeEval } from "vitest-evals";
import { agent, FORM, inputs } from "./work.js";

const harness = createHarness<string, string>({
  name: "agent",
  run: async ({ input }) => {
    const output = await agent(input);
    return {
      output,
      events: [
        { type: "message", role: "user", content: input },
        { type: "message", role: "assistant", content: output },
      ],
    };
  },
});

describeEval("bench", { harness }, (it) => {
  it.for<string>(inputs())("%s", async (input, { run }) => {
    const { output } = await run(input);
    expect(output).toContain(input);
    expect(output).toMatch(FORM);
  });
});
