import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { hashOf } from "../../src/base/hash.js";
import { readConfig } from "../../src/loader/index.js";
import { onTestFinished, overlapping } from "../support/overlapping.js";
import { ASK, model, project } from "../support/project.js";

const SMALL = "model: openai/gpt-4o-mini, prompts: [one, two, three], samples: 2";
const config = (more = "") => `canaries: [{ ${SMALL}${more} }]`;
const suite = (agent: string, more = "") =>
  `${ASK} export default { agent: ${agent}, repeats: 1, cases: ["a", "b", "c"].map((input) => ({ input })), ${more} };`;

overlapping(
  "a change opens a finding for each agent that uses the model, however it does, and runs their routines",
  async () => {
    let said = "marzipan";
    const provider = await model(() => said);
    const elsewhere = await model(() => "other");
    const { json, cli, dir, run } = project(
      {
        "stillpass.config.yaml": `${config()}
providers:
  twin: { baseUrl: "${provider.env.OPENAI_BASE_URL}" }
  far: { baseUrl: "${elsewhere.env.OPENAI_BASE_URL}" }
agents: { declared: { module: declared.js } }
profiles: { cheap: { models: { gpt-4o: gpt-4o-mini } } }
routines:
  - { name: thrifty, suites: aliased, profile: cheap, budget: 1, dailyBudget: 2 }
  - { name: untouched, suites: aliased, budget: 1, dailyBudget: 2 }`,
        "declared.js": `import { defineAgent } from "stillpass";
        export default defineAgent({ name: "declared", model: "twin/gpt-4o-mini", instructions: "Help." });`,
        "ask.js": `${ASK.replace('"gpt-4o-mini"', '"gpt-4o"')} export { ask };`,
        "called.eval.js": suite("(input) => ask(input)"),
        "fallback.eval.js": suite('(input) => ask(input, "gpt-4o").catch(() => ask(input))'),
        "aliased.eval.js":
          'import { ask } from "./ask.js"; export default { agent: (input) => ask(input), cases: [{ input: "a" }] }',
        "judged.eval.js": `export default { agent: String, cases: [{ input: "a" }],
        checks: [{ judge: { name: "tone", model: "twin/gpt-4o-mini", criteria: { a: "b" } } }] }`,
        "far.eval.js": `export default { agent: String, cases: [{ input: "a" }],
        checks: [{ judge: { name: "tone", model: "far/gpt-4o-mini", criteria: { a: "b" } } }] }`,
        "broken.eval.js": "throw new Error('no')",
      },
      provider.env,
    );
    await run(["called.eval.js"]);
    expect(await json(["canary", "run"])).toMatchObject({ code: 0, result: [{ outcome: "reference", answers: 18 }] });
    expect(await json(["canary", "run"])).toMatchObject({ code: 0, result: [{ outcome: "unchanged", answers: 6 }] });

    said = "nougat";
    const { code, result, warnings } = await json(["canary", "run"]);
    expect([code, ...result.map(({ outcome }) => outcome)]).toEqual([5, "changed", "reference"]);
    expect(Object.fromEntries(result[0].affected.map(({ agent, how }) => [agent, how]))).toEqual({
      called: "its model",
      declared: "its model",
      fallback: "named in its code",
      judged: 'the model of its judge "tone"',
      aliased: "named in its code under the profile cheap",
    });
    expect(warnings.map(({ code }) => code)).toContain("suite.load-failed");
    expect((await json(["runs"])).result).toMatchObject([{ routine: "thrifty", trigger: "canary" }]);
    expect((await json(["findings"])).result.map(({ cause }) => cause)).toEqual(Array(5).fill("model"));
    // A single prompt's p-value comes from shuffles that the check's id seeds, so now and then one goes unnamed.
    expect((await cli("canary", "show", result[0].id)).stdout).toMatch(/differs: (one|two|three)/);
    expect(readFileSync(join(dir, ".stillpass/history.db"), "latin1")).not.toMatch(/marzipan|nougat/);
  },
);

overlapping(
  "a model that refuses a temperature is asked without one, and its thinking is no part of its answer",
  async () => {
    const refusal = { status: 400, message: "Unsupported value: 'temperature' does not support 0.2 with this model." };
    const provider = await model(({ body, index }) =>
      "temperature" in body ? { error: refusal } : `<think>${index}</think>Yes`,
    );
    const { json } = project({ "stillpass.config.yaml": config(", temperature: 0.2") }, provider.env);
    await json(["canary", "run"]);
    expect((await json(["canary", "run"])).result).toMatchObject([{ outcome: "unchanged", test: { p: 1 } }]);
    expect(provider.requests.filter(({ body }) => "temperature" in body)).toHaveLength(1);
  },
);

for (const [name, more, reply, error, calls] of [
  ["an outage", "", { error: { status: 503, retryAfterSeconds: 0 } }, "canary.unanswered", 3],
  ["a refused key", "", { error: { status: 401 } }, "canary.unanswered", 1],
  ["an answer that never began", "", { text: "", finish: "length" }, "canary.cut-off", 1],
  ["a spent budget", ", budget: 0.01", { text: "x", usage: { outputTokens: 100_000 } }, "budget.spent", 1],
  ["a spent day", ", dailyBudget: 0.01", { text: "x", usage: { outputTokens: 100_000 } }, "budget.day-spent", 1],
] as const)
  overlapping(`${name} is no answer, and never a change`, async () => {
    let isWell = true;
    const provider = await model(() => (isWell ? "fine" : reply));
    const { json } = project({ "stillpass.config.yaml": config(more) }, provider.env);
    await json(["canary", "run"]);
    isWell = false;
    expect(await json(["canary", "run"])).toMatchObject({
      code: 6,
      error: { code: error },
      result: [{ outcome: "unanswered" }],
    });
    if (error === "budget.day-spent") expect((await json(["canary", "run"])).error.code).toBe(error);
    expect(provider.requests).toHaveLength(18 + calls);
  });

overlapping("a rate limit is waited out", async () => {
  const provider = await model(({ index }) => (index < 6 ? { error: { status: 429, retryAfterSeconds: 0 } } : "fine"));
  const { json } = project({ "stillpass.config.yaml": config() }, provider.env);
  expect((await json(["canary", "run"])).result).toMatchObject([{ outcome: "reference", answers: 18 }]);
});

for (const [name, idOf, outcome] of [
  ["a cache that repeats each prompt's reply", (body: string) => hashOf(body), "unanswered"],
  ["a server with one id for all replies", () => "1", "reference"],
] as const)
  overlapping(name, async () => {
    const server = createServer(async (request, response) => {
      const choices = [{ message: { role: "assistant", content: "x" }, finish_reason: "stop" }];
      response.end(JSON.stringify({ id: idOf(await text(request)), choices }));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const OPENAI_BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const { json } = project({ "stillpass.config.yaml": config() }, { OPENAI_BASE_URL });
    expect((await json(["canary", "run"])).result).toMatchObject([{ outcome }]);
  });

overlapping("the scheduler checks a canary when it is due, also on a model without a price", async () => {
  const provider = await model(() => "fine");
  const { json } = project(
    { "stillpass.config.yaml": `canaries: [{ ${SMALL.replace("gpt-4o-mini", "unpriced")} }, { ${SMALL} }]` },
    provider.env,
  );
  for (const _ of [1, 2]) await json(["routine", "run", "--due"]);
  expect(provider.requests).toHaveLength(18 + 18);
  expect((await json(["canary", "list"])).result).toMatchObject([{ state: "watching" }, { state: "watching" }]);
});

test.each([
  ["[gpt-5]", '"provider/model"'],
  ["[{ model: a/b, prompts: [x, y] }]", "from 3 to 100 prompts"],
  ["[{ model: a/b, sample: 3 }]", "samples"],
  ["[a/b, { model: a/b }]", 'two canaries named "a/b"'],
])("canaries: %s is refused", async (written, cause) => {
  const { dir } = project({ "stillpass.config.yaml": `canaries: ${written}` });
  await expect(readConfig(dir)).rejects.toMatchObject({ exit: 3, message: expect.stringContaining(cause) });
});
