import { expect, test } from "vitest";
import { swapModel } from "../../src/gateway/steps/swap-model.js";
import { resolveUpstreams } from "../../src/suite/models/providers.js";
import { ASK, model, project } from "../support/project.js";

const KEYS = Object.fromEntries(
  ["OPENAI", "ANTHROPIC", "GEMINI", "GROQ", "DEEPSEEK"].map((name) => [`${name}_API_KEY`, "k"]),
);
const PATHS = {
  "openai-chat": "/v1/chat/completions",
  "openai-responses": "/v1/responses",
  anthropic: "/v1/messages?beta=true",
};

/** Where the step would send a call, or why it refuses. Nothing is sent. */
async function routed(from, dialect, named) {
  const upstreams = resolveUpstreams({}, KEYS);
  const session: Record<string, unknown> = { phase: "agent" };
  const call = {
    ...{ session, upstream: upstreams.find(({ name }) => name === from), path: PATHS[dialect], headers: {} },
    ...{ json: { model: "own" }, conversation: { dialect, request: { model: "own" } } },
  };
  let sent: string;
  await swapModel({ "*": named }, upstreams)(call as never, async ({ upstream, path, json }) => {
    sent = `${upstream.base.host}${path} ${json.model}`;
    return undefined;
  });
  return sent ?? (session.attemptError as { halt: { code: string } }).halt.code;
}

test.each([
  ["openai", "openai-chat", "openai/m", "api.openai.com/v1/chat/completions m"],
  ["openai", "openai-chat", "anthropic/m", "api.anthropic.com/v1/chat/completions m"],
  ["openai", "openai-chat", "google/m", "generativelanguage.googleapis.com/v1beta/openai/chat/completions m"],
  ["openai", "openai-chat", "groq/openai/m", "api.groq.com/openai/v1/chat/completions openai/m"],
  ["openai", "openai-chat", "openai/groq/m", "api.openai.com/v1/chat/completions groq/m"],
  ["openai", "openai-chat", "meta/m", "api.openai.com/v1/chat/completions meta/m"],
  ["groq", "openai-chat", "openai/m", "api.groq.com/v1/chat/completions openai/m"],
  ["anthropic", "anthropic", "deepseek/m", "api.deepseek.com/anthropic/v1/messages m"],
  ["anthropic", "anthropic", "openai/m", "run.other-provider"],
  ["openai", "openai-responses", "anthropic/m", "run.other-provider"],
  ["openai", "openai-chat", "azure/m", "run.other-provider"],
  ["openai", "openai-chat", "mistral/m", "suite.missing-key"],
])("a call to %s in %s, with the model %s", async (from, dialect, named, expected) => {
  expect(await routed(from, dialect, named)).toBe(expected);
});

test("another provider gets the call with its own key, and never the agent's", async () => {
  const [own, other] = await Promise.all([model("own"), model("other")]);
  const where = project(
    {
      "a.eval.js": `${ASK} export default { agent: (input) => ask(input), cases: [{ input: "a" }] };`,
      "stillpass.config.yaml": 'profiles: { p: { models: { "*": anthropic/claude-haiku-4-5 } } }',
    },
    {
      ...own.env,
      OPENAI_API_KEY: "key-of-openai",
      ANTHROPIC_BASE_URL: other.url,
      ANTHROPIC_API_KEY: "key-of-anthropic",
    },
  );
  const { attempts } = await where.run(["--profile", "p", "--repeats", "1"]);
  expect([attempts[0].output, attempts[0].usd > 0, own.requests]).toEqual(["other", true, []]);
  expect(other.requests).toMatchObject([
    { model: "claude-haiku-4-5", headers: { authorization: "Bearer key-of-anthropic" } },
  ]);
  expect(JSON.stringify(other.requests)).not.toMatch(/key-of-openai|OPENAI_API_KEY/);
});

test("an agent whose data must stay local is refused a model of another provider", async () => {
  const [own, other] = await Promise.all([model("own"), model("other")]);
  const where = project(
    {
      "a.eval.js": `import { defineAgent } from "stillpass";
        const agent = defineAgent({ name: "clerk", model: "openai/gpt-4o-mini", instructions: "Help.", data: "local" });
        export default { agent, cases: [{ input: "a" }] };`,
      "stillpass.config.yaml": "policy: { localProviders: [openai] }",
    },
    { ...own.env, GROQ_BASE_URL: other.url, GROQ_API_KEY: "key-of-groq" },
  );
  const arms = ["--base", "draft", "--grid", "model=gpt-4o,groq/gpt-4o"];
  const { error } = await where.json(["compare", ...arms, "--budget", "1"]);
  expect([error?.code, own.requests, other.requests]).toEqual(["policy.local-data", [], []]);
  expect(error.message).toContain("groq/gpt-4o would be swapped in");
});
