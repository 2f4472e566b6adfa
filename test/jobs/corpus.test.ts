import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { project } from "../support/project.js";
import { importInto, request, span, toolsOf } from "./support.js";

/** Read off the files: model calls, then input, cached and output tokens over one layer of spans, and the tools. */
const EXPECTED = {
  "otlp/genai-kagent-tempo.json": [[2, 4648, 0, 129], [["helm_list_releases", {}]]],
  "otlp/openinference-langchain-rag.json": [[1, 629, 0, 19], []],
  "otlp/openinference-smolagents.json": [
    [6, 17_952, 5504, 7122],
    [
      ["web_search", { query: "AI 2025 forecasts from Gartner, IDC, Deloitte, McKinsey" }],
      ["final_answer", { answer: expect.stringContaining("Task outcome") }],
    ],
  ],
  "otlp-rewrapped/genai-google-adk.json": [[2, 379, 0, 84], [["calculator", { expression: "15 * 37" }]]],
  "otlp-rewrapped/genai-openai-agents.json": [
    [8, 1870, 0, 253],
    [
      ["ask_research_specialist", { query: "current stock price of AMZN" }],
      ["lookup_stock_price", { ticker: "AMZN" }],
      ["ask_math_specialist", { query: "240.98 multiplied by 1000" }],
      ["multiply_numbers", { a: 240, b: 1000 }],
      ["multiply_numbers", { a: 0, b: 1000 }],
    ],
  ],
  "otlp-rewrapped/genai-pydantic-ai.json": [[2, 1251, 0, 78], [["get_weather", { city: "Seattle" }]]],
  "otlp-rewrapped/openinference-openai-agents.json": [
    [5, 1228, 0, 194],
    [
      ["ask_math_specialist", { query: "42 multiplied by 17, then divided by 3" }],
      ["multiply_numbers", { a: 42, b: 17 }],
      ["divide_numbers", { a: 0, b: 3 }],
      ["divide_numbers", { a: 714, b: 3 }],
    ],
  ],
};

describe.skipIf(!hasCorpus)("captured traces", () => {
  const filesIn = (folder) => readdirSync(corpusPath("traces", folder)).map((name) => `${folder}/${name}`);

  test("every OTLP file has its expected values here", () => {
    expect([...filesIn("otlp"), ...filesIn("otlp-rewrapped")]).toEqual(Object.keys(EXPECTED));
  });

  test.each(Object.entries(EXPECTED))("%s", async (file, [figures, tools]) => {
    const {
      added,
      faults,
      jobs: [job],
    } = await importInto(project({}), corpusPath("traces", file));
    expect([added, faults]).toEqual([1, []]);
    expect([job.modelCalls, job.inputTokens, job.cachedTokens, job.outputTokens]).toEqual(figures);
    expect(toolsOf(job).map(([name, args]) => [name, args])).toEqual(tools);
    expect(job).toMatchObject({ status: "completed", toolCalls: tools.length, input: expect.any(String) });
    expect(job.output).toBeTruthy();
    expect(job.usd).toBeGreaterThan(0);
  });

  test("other files get a message that names their format", async () => {
    const { faults } = await importInto(project({}), ...filesIn("other").map((file) => corpusPath("traces", file)));
    expect(faults.map(({ message }) => message)).toEqual([
      expect.stringContaining("Python SDK's span objects, as any-agent"),
      expect.stringContaining("a Langfuse export"),
      expect.stringContaining("JavaScript SDK's span objects"),
    ]);
  });

  test("the AI SDK's captured spans, put into OTLP, count each call's tokens once", async () => {
    const captured = JSON.parse(readFileSync(corpusPath("traces", "other/vercel-ai-v6-spans.json"), "utf8"));
    // They were captured without a context manager, so each is a trace of its own. Their function's id joins them.
    const spans = captured.map(({ name, spanContext, attributes }, at) => {
      const isOuter = (other) =>
        other.attributes["ai.telemetry.functionId"] === attributes["ai.telemetry.functionId"] &&
        name.startsWith(`${other.name}.`);
      const outer = captured.find(isOuter)?.spanContext;
      return span(at + 1, null, attributes, {
        ...(outer ?? spanContext),
        spanId: spanContext.spanId,
        parentSpanId: outer?.spanId,
      });
    });
    const app = project({ "spans.json": JSON.stringify(request(spans)) });
    const { jobs } = await importInto(app, "spans.json");
    const inner = captured.filter(({ name }) => /\.do(Generate|Stream)$/.test(name));
    const tokens = inner.map(({ attributes }) => attributes["gen_ai.usage.input_tokens"]);
    expect(tokens.length).toBeGreaterThan(2);
    expect(jobs.map(({ inputTokens }) => inputTokens).sort()).toEqual(tokens.sort());
  });
});
