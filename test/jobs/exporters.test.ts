import { join } from "node:path";
import { expect, test } from "vitest";
import script from "../frameworks/script.js";
import { agentPath, hasFrameworks, hasPython } from "../frameworks/support.js";
import { newToken, serve } from "../operation/support.js";
import { model, project } from "../support/project.js";
import { run } from "./record-support.js";
import { jobsIn, toolsOf } from "./support.js";

const REFUNDED = (orderId: string) => [
  ["get_order", { orderId }, "succeeded"],
  ["refund", { orderId }, "succeeded"],
];

/** A real `serve` behind a token, and a model each of whose calls takes 100 tokens in and 7 out. */
async function served() {
  const usage = { inputTokens: 100, cachedTokens: 60, outputTokens: 7 };
  const provider = await model((request) => {
    const reply = script(request);
    return { ...(typeof reply === "string" ? { text: reply } : reply), usage };
  });
  const app = project({});
  const token = await newToken(app, "production", "traces");
  const { origin } = await serve(app);
  const env = {
    ...provider.env,
    OTEL_EXPORTER_OTLP_ENDPOINT: origin,
    OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer%20${token}`,
    STILLPASS_URL: origin,
    STILLPASS_TOKEN: token,
    OPENAI_AGENTS_DISABLE_TRACING: "1",
  };
  return { app, env };
}

test.skipIf(!hasFrameworks || !hasPython)(
  "Node's and Python's exporters deliver, and record() sees frameworks",
  async () => {
    const { app, env } = await served();
    const python = join(import.meta.dirname, "../frameworks/.venv/bin/python");
    const zipping = { ...env, OTEL_EXPORTER_OTLP_COMPRESSION: "gzip", PYTHONDONTWRITEBYTECODE: "1" };
    const ended = await Promise.all([
      // The AI SDK's spans, as JSON and as gzipped protobuf.
      run(process.execPath, [agentPath("exporting.js")], app, env),
      // Clients that were made before record(), also behind their limiter.
      run(process.execPath, [agentPath("recorded.js")], app, env),
      // Pydantic AI's spans, and messages as log records.
      ...["agent", "logs"].map((mode) => run(python, [agentPath("exporting.py"), mode], app, zipping)),
    ]);
    expect(ended).toMatchObject([
      { code: 0, stderr: "" },
      { code: 0, stderr: expect.stringMatching(/^.*record.unplaced.\n$/) },
      { code: 0 },
      { code: 0 },
    ]);

    const jobs = await jobsIn(app);
    const refunds = jobs.filter(({ input }) => input !== "Hi");
    expect(jobs.filter(({ input }) => input === "Hi")).toMatchObject([
      { agent: "shop", output: "Hello", inputTokens: null },
    ]);
    expect(refunds.filter(({ source }) => source === "record")).toHaveLength(17);
    const exported = refunds.filter(({ source, subject }) => source === "otlp" && subject === "ann");
    expect(exported.map(({ agent, version }) => (version === "2.1" ? version : agent)).sort()).toEqual([
      "2.1",
      "refunds",
      "refunds",
    ]);
    for (const job of refunds) {
      const order = String(job.input).replace("Refund order ", "");
      expect(job).toMatchObject({ status: "completed", output: `Refunded order ${order}.` });
      // These queue behind LangChain's limiter, which loses async context.
      if (job.source === "record" && job.partial && Number(order) >= 3 && Number(order) < 15) {
        expect(JSON.stringify(job.trace)).not.toMatch(new RegExp(`order (?!${order}\\b)\\d`));
        continue;
      }
      expect(job.modelCalls).toBe(3);
      expect([job.inputTokens, job.cachedTokens, job.outputTokens]).toEqual([300, 180, 21]);
      expect(toolsOf(job)).toEqual(REFUNDED(order));
    }
  },
);
