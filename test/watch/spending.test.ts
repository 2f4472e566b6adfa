import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { overlapping } from "../support/overlapping.js";
import { ASK, model, project } from "../support/project.js";
import { watching } from "./support.js";

/** $0.15 a call. */
const REPLY = { text: "ok", usage: { inputTokens: 1_000_000, outputTokens: 0 } };
const suite = (agent: string, inputs = "ab") => `${ASK}
  export default { repeats: 1, agent: ${agent},
    cases: [${[...inputs].map((input) => `{ input: "${input}", expect: { contains: "ok" } }`)}] };`;
const CALLS = "(input) => ask(input)";

overlapping("a rerun that could cost money waits for Enter, also when the edit brings the first call", async () => {
  const provider = await model(REPLY);
  const { dir, settled, save, enter } = watching({ "a.eval.ts": suite('() => "ok"') }, [], provider.env);
  await settled();
  expect((await save({ "a.eval.ts": suite(CALLS) })).text).toMatch(/a would run 2 cases × 1 attempt. It calls openai/);
  expect([provider.requests.length, readdirSync(join(dir, ".stillpass/runs")).length]).toEqual([0, 1]);
  expect([(await enter()).ran, provider.requests.length]).toEqual([["a 2"], 2]);

  expect(await save({ "a.eval.ts": suite(CALLS, "abc") })).toMatchObject({
    ran: [],
    text: expect.stringMatching(/1 of 3 cases \(c\).*cost \$0\.3000 for 2 attempts.*Press Enter/s),
  });
  expect([(await enter()).ran, provider.requests.length]).toEqual([["a 1"], 3]);

  const { text } = await save({ "b.eval.ts": `await ask("at import"); ${suite(CALLS)}` });
  expect([text, provider.requests.length]).toEqual([expect.stringContaining("its imports call openai"), 3]);
  expect([(await enter()).ran, provider.requests.length]).toEqual([["b 2"], 6]);
});

overlapping("an agent whose cost cannot be seen waits, and a scripted one does not", async () => {
  const { settled, save } = watching({
    "stillpass.config.yaml": "providers: { openai: { script: ./model.js } }",
    "model.js": 'export { default } from "./replies.js";',
    "replies.js": 'export default () => "ok";',
    "scripted.eval.ts": suite(CALLS),
    "unseen.eval.yaml": "agent: { command: [cat], gateway: false }\ncases: [{ input: a, expect: { equals: a } }]",
  });
  expect((await settled()).ran).toEqual(["scripted 2", "unseen 1"]);
  expect(await save({ "replies.js": 'export default () => "ok then";' })).toMatchObject({
    ran: ["scripted 2"],
    text: expect.stringMatching(/unseen would run.*last run is unknown/),
  });
});

overlapping("--budget caps the whole watch, and free suites go on", async () => {
  const provider = await model(REPLY);
  const files = { "a.eval.ts": suite(CALLS), "free.eval.ts": suite('() => "ok"') };
  const { settled, save, enter } = watching(files, ["--budget", "0.45"], provider.env);
  expect((await settled()).text).toContain("Spent $0.3000 of $0.4500");
  expect((await save({ "prompt.md": "1" })).text).toContain("budget.spent");
  expect(await save({ "prompt.md": "2" })).toMatchObject({
    ran: ["free 2"],
    text: expect.stringContaining("covers no more"),
  });
  await enter();
  expect(provider.requests).toHaveLength(3);
});

overlapping("a budget caps a model without a price, so its rerun starts at once", async () => {
  const provider = await model("ok");
  const files = { "a.eval.ts": suite('(input) => ask(input, "homemade")') };
  const { settled, save } = watching(files, ["--budget", "1"], provider.env);
  expect((await settled()).text).toContain("budget.unknown-price");
  const once = provider.requests.length;
  await save({ "prompt.md": "1" });
  expect(provider.requests).toHaveLength(2 * once);
});

overlapping("a replay reruns at once", async () => {
  const provider = await model(REPLY);
  const recorded = project({ "a.eval.ts": suite(CALLS) }, provider.env);
  await recorded.run(["--record"]);
  const { settled, save } = watching({ "a.eval.ts": suite(CALLS) }, ["--replay", join(recorded.dir, "cassettes")]);
  await settled();
  expect(await save({ "a.eval.ts": suite("(text) => ask(text)") })).toMatchObject({
    ran: ["a 2"],
    text: expect.stringContaining("2 of 2 passed"),
  });
});
