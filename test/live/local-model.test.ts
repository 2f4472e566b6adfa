/**
 * An agent, a judge and a simulated user on a real small model, behind a real OpenAI-compatible server.
 *
 * Get llama.cpp, and HuggingFaceTB/SmolLM2-135M-Instruct as a GGUF (llama.cpp's convert_hf_to_gguf.py makes one). Then:
 *
 *   llama-server -m smollm2-135m.gguf --host 127.0.0.1 --port 18080 -c 4096 \
 *     --jinja --chat-template-file test/live/chatml-tools.jinja
 *   npm run build && STILLPASS_LIVE_URL=http://127.0.0.1:18080/v1 npx vitest run test/live/local-model
 *
 * The model's own chat template knows no tools, and this one adds them. Set STILLPASS_LIVE_MODEL for a server that
 * wants the model's name.
 */
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, repository } from "../support/project.js";

const { STILLPASS_LIVE_URL: url, STILLPASS_LIVE_MODEL: name = "small" } = process.env;

function live(suite: string) {
  const made = project(
    {
      "stillpass.config.yaml": `providers: { local: { baseUrl: "${url}" } }\nprices: { "${name}": { input: 1, output: 2 } }`,
      "a.eval.ts": `import { openai } from "@ai-sdk/openai";
        import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
        const settings = { model: openai.chat("${name}"), temperature: 0, maxOutputTokens: 80 };
        const helper = { model: "local/${name}", temperature: 0, maxOutputTokens: 160 };
        export default { repeats: 1, concurrency: 1, ${suite} };`,
    },
    { OPENAI_BASE_URL: url },
  );
  symlinkSync(join(repository, "node_modules"), join(made.dir, "node_modules"));
  return made;
}

const FACTS = [
  ["Which river runs through Cairo?", "the Nile", "the Thames"],
  ["What is 7 times 6?", "42", "13"],
  ["Which planet is nearest to the sun?", "Mercury", "Saturn"],
  ["What do cows drink?", "water", "petrol"],
  ["How many sides has a triangle?", "three", "eight"],
  ["Which language is spoken in Brazil?", "Portuguese", "Finnish"],
];

describe.skipIf(!url)("a real model (needs STILLPASS_LIVE_URL)", { timeout: 900_000 }, () => {
  test.each(["generateText", "streamText"])("an agent on %s is traced and priced, and replays", async (call) => {
    const { run } = live(`
      async agent(prompt, { caseName }) {
        const inputSchema = jsonSchema({ type: "object", properties: { id: { type: "integer" } }, required: ["id"] });
        const withTool = {
          tools: { get_order: tool({ description: "Finds an order", inputSchema, execute: () => "shipped" }) },
          prepareStep: ({ stepNumber }) => ({ toolChoice: stepNumber === 0 ? "required" : "none" }),
          stopWhen: stepCountIs(2),
        };
        const result = await ${call}({ ...settings, prompt, ...(caseName === "tool" && withTool) });
        const { inputTokens, outputTokens } = await result.totalUsage;
        return { text: await result.text, inputTokens, outputTokens };
      },
      cases: [
        { name: "text", input: "What is the capital of France?", expect: { contains: "Paris" } },
        { name: "tool", input: "Call get_order for order 7.", expect: { tools: { required: ["get_order"] } } },
      ]`);
    const { attempts } = await run(["--record"]);
    expect(attempts.map(({ status, reason }) => reason ?? status)).toEqual(["passed", "passed"]);
    expect(attempts[1].trace.steps).toMatchObject([
      { kind: "model" },
      { kind: "tool", args: { id: expect.any(Number) }, result: "shipped" },
      { kind: "model" },
    ]);
    for (const { output, usd } of attempts) {
      expect(output.outputTokens).toBeGreaterThan(0);
      expect(usd).toBeCloseTo((output.inputTokens + 2 * output.outputTokens) / 1e6, 12);
    }
    const replayed = await run(["--replay"]);
    expect(replayed.attempts.map(({ output }) => output)).toEqual(attempts.map(({ output }) => output));
  });

  test("a judge gives the right verdict or an error, never a wrong one", async () => {
    const cases = FACTS.flatMap(([input, reference, wrong]) =>
      [reference, wrong].map((said) => ({ input, reference, context: { said } })),
    );
    const { artifact } = await live(`
      agent: (_, { context }) => "It is " + context.said + ".",
      checks: [{ judge: { ...helper, name: "right", criteria: { agrees: "The answer agrees with the reference" } } }],
      cases: ${JSON.stringify(cases)}`).run();
    expect(artifact.cases).toHaveLength(cases.length);
    for (const { reference, context, attempts } of artifact.cases) {
      const [{ status, reason, checks }] = attempts;
      expect([context.said === reference ? "passed" : "failed", "error"], reason).toContain(status);
      if (status === "error") expect(reason).toContain("It said");
      expect(checks[0].judge.usd).toBeGreaterThan(0);
    }
  });

  test("a simulated user talks to the agent, and is paid for apart", async () => {
    const { attempts } = await live(`
      agent: async (prompt) => (await generateText({ ...settings, prompt })).text,
      cases: [{ input: "Hello", user: { ...helper, goal: "Learn the capital of France", maxTurns: 3 } }]`).run();
    const [{ status, reason = "", turns, userUsd, trace }] = attempts;
    for (const [index, { input }] of turns.slice(1).entries()) expect(input).not.toContain(turns[index].output);
    expect(`${status} ${reason}`).toMatch(/^(passed|failed the turn limit|error the simulated user: .*It said)/);
    expect(userUsd).toBeGreaterThan(0);
    expect(trace.steps).toHaveLength(turns.length);
  });
});
