import { agent, concurrency, FORM, inputs } from "./work.js";

export default {
  prompts: ["{{input}}"],
  providers: [async (prompt) => ({ output: await agent(prompt) })],
  evaluateOptions: { maxConcurrency: concurrency },
  tests: inputs().map((input) => ({
    vars: { input },
    assert: [
      { type: "contains", value: input },
      { type: "regex", value: FORM.source },
    ],
  })),
};
