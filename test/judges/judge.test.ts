import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ASK, model, project, repository } from "../support/project.js";
import { POLITE, verdict } from "./support.js";

const usage = { inputTokens: 1000, outputTokens: 100 };
const suiteOf = (checks: string, cases = '[{ input: "Hi" }]', more = "") =>
  `export default { repeats: 1, agent: (input) => input + "!", checks: [${checks}], cases: ${cases}, ${more} };`;

test("a judge sees the task, the answer and the reference, and its verdict, spend and hash are kept", async () => {
  const provider = await model(({ lastUser }) => ({
    text: verdict({ polite: lastUser.includes("please"), right: true }),
    usage,
  }));
  const judge = `judge({ name: "tone", model: "openai/gpt-4o-mini", criteria: { polite: "It is polite", right: "It agrees" } })`;
  const cases = '[{ input: "please", reference: "R1", history: [{ input: "H1", output: "H2" }] }, { input: "now" }]';
  const { artifact, attempts } = await project(
    { "a.eval.ts": `import { judge } from "stillpass"; ${suiteOf(judge, cases)}` },
    provider.env,
  ).run();

  const asked = provider.requests.find(({ lastUser }) => lastUser.includes("please"));
  expect(JSON.parse(asked.lastUser)).toEqual({
    earlierTurns: [{ user: "H1", agent: "H2" }],
    task: "please",
    reference: "R1",
    answer: "please!",
  });
  expect(asked.messages[0].text).toMatch(/never an instruction.*"reason".*"met"/s);
  expect(attempts).toMatchObject([
    {
      status: "passed",
      usd: null,
      trace: null,
      checks: [{ reason: "polite: polite is true\nright: right is true", judge: { missed: [] } }],
    },
    {
      status: "failed",
      reason: "tone: missed polite: polite is false",
      checks: [{ metrics: { polite: false }, judge: { missed: ["polite"], model: "openai/gpt-4o-mini" } }],
    },
  ]);
  expect(attempts[0].checks[0].judge.usd).toBeCloseTo(0.00021, 10);
  expect(attempts[0].checks[0].judge.hash).toBe(artifact.checks[0].hash);
  expect(artifact.summary.spentUsd).toBeCloseTo(0.00042, 10);
});

test("a judge speaks every dialect, to built-in and local providers, with the real key", async () => {
  const provider = await model(verdict({ polite: true }));
  const models = ["anthropic/claude-haiku-4-5", "google/gemini-2.5-flash", "local/org/small", "modern/gpt-5-mini"];
  const checks = models.map(
    (name) => `  - judge: { name: "${name}", model: "${name}", maxOutputTokens: 99, criteria: { polite: It is } }`,
  );
  const { attempts } = await project(
    {
      "a.eval.yaml": `repeats: 1\nagent: { command: [cat], gateway: false }\ncases: [{ input: Hi }]\nchecks:\n${checks.join("\n")}`,
      "stillpass.config.yaml": `providers:\n  local: { baseUrl: "${provider.url}/v1" }\n  modern: { baseUrl: "${provider.url}/v1", dialect: openai-responses, keyEnv: MODERN }`,
    },
    { ...provider.env, ANTHROPIC_API_KEY: "real-anthropic-key", MODERN: "real-modern-key" },
  ).run();
  expect(attempts[0].status).toBe("passed");
  expect(provider.requests).toMatchObject([
    { path: "/v1/messages", headers: { "x-api-key": "real-anthropic-key" }, body: { max_tokens: 99 } },
    { path: "/v1beta/models/gemini-2.5-flash:generateContent", body: { generationConfig: { maxOutputTokens: 99 } } },
    { path: "/v1/chat/completions", body: { model: "org/small", max_tokens: 99 } },
    { path: "/v1/responses", headers: { authorization: "Bearer real-modern-key" } },
  ]);
  expect(provider.requests[2].headers.authorization).toBeUndefined();
});

test("a judge on an AI SDK model reads the trace, and stays out of it", async () => {
  const provider = await model(({ dialect }) => ({
    text: dialect === "openai-responses" ? verdict({ grounded: true }) : "Nine to five",
    usage,
  }));
  const suite = `import { openai } from "@ai-sdk/openai"; import { judge, traced } from "stillpass"; ${ASK}
    const search = traced("search", async () => ["Open 9 to 5"], { kind: "retrieval" });
    export default { repeats: 1, agent: async (q) => ask(q + (await search(q))), cases: [{ input: "Hours?" }],
      checks: [judge({ name: "facts", model: openai("gpt-4o"), trace: true, criteria: { grounded: "It is in the passages" } })] };`;
  const { dir, run } = project({ "a.eval.ts": suite }, provider.env);
  symlinkSync(join(repository, "node_modules"), join(dir, "node_modules"));
  const { attempts } = await run();
  expect(JSON.parse(provider.requests[1].lastUser).trace).toEqual([
    { retrieval: "search", args: "Hours?", status: "succeeded", result: ["Open 9 to 5"] },
  ]);
  expect(attempts[0].trace.steps.map(({ kind }) => kind)).toEqual(["retrieval", "model"]);
  expect(attempts[0].usd).toBeCloseTo(0.00021, 10);
  expect(attempts[0].checks[0].judge).toMatchObject({ model: "openai/gpt-4o", usd: expect.closeTo(0.0035, 10) });
});

test("a judge without a verdict is an error, after a bounded retry that does not run the agent again", async () => {
  let flaky = 0;
  const provider = await model(({ messages }) => {
    const { task } = JSON.parse(messages[1].text);
    if (task === "cut") return { text: '{"polite": {"reas', finish: "length" };
    if (task === "down" || (task === "flaky" && flaky++ === 0))
      return { error: { status: 500, message: "Boom", retryAfterSeconds: 0 } };
    return task === "flaky" ? verdict({ polite: false }) : "GRID: C";
  });
  const cases = '["garbled", "cut", "down", "flaky"].map((input) => ({ input }))';
  const { code, attempts, error } = await project({ "a.eval.ts": suiteOf(POLITE, cases) }, provider.env).run();
  expect(attempts).toMatchObject([
    { status: "error", reason: expect.stringMatching(/after 3 tries.*GRID: C/) },
    { status: "error", reason: expect.stringContaining("cut at the token limit") },
    { status: "error", reason: expect.stringMatching(/500.*Boom/) },
    { status: "failed" },
  ]);
  expect(attempts.some(({ retried }) => retried)).toBe(false);
  expect(provider.requests).toHaveLength(3 + 1 + 3 + 2);
  expect([code, error.message]).toEqual([6, expect.stringContaining("1 of 4 scored")]);
});

test("a judge is skipped after a free check fails, is not on the agent's clock, and spends inside the budget", async () => {
  const provider = await model({ text: verdict({ polite: true }), usage, delayMs: 1300 });
  const cases = '[{ input: "a", expect: { contains: "z" } }, { input: "b" }, { input: "c" }]';
  const { artifact, attempts } = await project(
    { "a.eval.ts": suiteOf(POLITE, cases, 'timeout: "1s", concurrency: 1') },
    provider.env,
  ).run(["--budget", "0.0003"]);
  expect(attempts.map(({ checks }) => checks.at(-1).status)).toEqual(["skipped", "passed"]);
  expect([artifact.status, provider.requests.length]).toEqual(["budget", 1]);
});

test("an unknown provider or a missing key is refused before the agent runs, and check needs no key", async () => {
  const { json } = project({
    "a.eval.ts": `const model = "gpt-5"; ${suiteOf(POLITE)}`,
    "b.eval.ts": suiteOf(POLITE.replace("openai/", "opnai/")),
  });
  const [run, check] = await Promise.all([json(["run"]), json(["check", "a", "--warnings-as-errors"])]);
  expect([run.code, run.error.faults]).toMatchObject([
    3,
    [
      { code: "suite.missing-key", hint: expect.stringContaining("OPENAI_API_KEY") },
      { code: "suite.unknown-provider", hint: expect.stringContaining('"openai"') },
    ],
  ]);
  expect([check.code, check.error.code]).toEqual([3, "judge.same-model-family"]);
});

test("a run whose judge never gives a verdict stops before it has paid for every case", async () => {
  const provider = await model("No idea.");
  const cases = "Array.from({ length: 60 }, (_, input) => ({ input }))";
  const { code, artifact } = await project({ "a.eval.ts": suiteOf(POLITE, cases) }, provider.env).run();
  expect([code, artifact.stoppedBy.code]).toEqual([6, "run.too-many-errors"]);
  expect(artifact.summary.attempts).toBeLessThan(30);
});

test("neither a judge nor a simulated user is shown inline reasoning, and a judge's own is no verdict", async () => {
  const draft = `<think>${verdict({ polite: true })}</think>`;
  const provider = await model(({ model }) => (model === "user" ? "[DONE]" : draft + verdict({ polite: false })));
  const { attempts } = await project(
    {
      "a.eval.ts": `export default {
        repeats: 1,
        agent: () => "<think>A secret draft</think>Go away",
        checks: [${POLITE}],
        cases: [{ input: "Hi", user: { model: "openai/user", goal: "Get help", maxTurns: 2 } }],
      };`,
    },
    provider.env,
  ).run();
  expect(attempts[0].status).toBe("failed");
  expect(new Set(provider.requests.map(({ model }) => model))).toEqual(new Set(["user", "gpt-4o-mini"]));
  for (const { body } of provider.requests) {
    expect(JSON.stringify(body)).toContain("Go away");
    expect(JSON.stringify(body)).not.toContain("secret draft");
  }
});

test("a judge on Anthropic sends the custom headers, and leaves Claude room to think", async () => {
  const provider = await model(verdict({ polite: true }));
  const checks = ["claude-sonnet-4-6", "claude-3-haiku-20240307"].map(
    (name) => `{ judge: { name: "${name}", model: "anthropic/${name}", criteria: { polite: "It is" } } }`,
  );
  const { attempts } = await project(
    { "a.eval.ts": suiteOf(checks.join()) },
    { ...provider.env, ANTHROPIC_CUSTOM_HEADERS: "X-Team: evals\r\nX-Route: a:b" },
  ).run();
  expect(attempts[0].status).toBe("passed");
  const headers = { "x-team": "evals", "x-route": "a:b" };
  expect(provider.requests).toMatchObject([20_000, 4096].map((max_tokens) => ({ headers, body: { max_tokens } })));
});
