import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { tauProject } from "../support/tau.js";
import { stepsOf } from "../trace/support.js";
import { read } from "../wire/support.js";
import { agents, rawServer } from "./support.js";

const PROTOCOLS = {
  "openai-chat": ["openai-chat", "/v1/chat/completions"],
  "openai-responses": ["openai-responses", "/v1/responses"],
  "anthropic-messages": ["anthropic", "/v1/messages"],
  "gemini-generate-content": ["gemini", "/v1beta/models/gemini:generateContent"],
};

function recordedExchanges() {
  const [, ...rows] = readFileSync(corpusPath("wire", "index.csv"), "utf8").trim().split("\n");
  return rows.map((row) => {
    const [file] = row.split(",");
    const exchange = JSON.parse(readFileSync(corpusPath("wire", file), "utf8"));
    const [dialect, path] = PROTOCOLS[exchange.protocol];
    const streamed = exchange.contentType.includes("event-stream") && {
      stream: true,
      stream_options: { include_usage: true },
    };
    const request = exchange.request ?? { path, body: { model: "some-model", ...streamed } };
    // The wire's own tests hold this reading against each file.
    return { ...exchange, file, request, reply: read(dialect, exchange.body, exchange) };
  });
}

describe.skipIf(!hasCorpus)("recorded traffic (needs STILLPASS_CORPUS)", () => {
  test("tau-bench's 200 airline conversations give its published pass^k, and every tool call with its result", async () => {
    const { run, conversations } = await tauProject();
    const { artifact } = await run();
    expect(artifact.summary).toMatchObject({ cases: 50, attempts: 200, unscored: 0, toolCalls: 1164 });
    expect(artifact.summary.passHatK.map((share) => share.toFixed(3))).toEqual(["0.420", "0.273", "0.220", "0.200"]);

    for (const { task_id, trial, traj } of conversations) {
      const { attempts } = artifact.cases.find(({ context }) => context.task === task_id);
      const { steps } = attempts.find(({ repeat }) => repeat === trial + 1).trace;
      const calls = traj.flatMap(({ tool_calls = [] }, index) =>
        tool_calls.map(({ function: { name, arguments: args } }) => ({
          name,
          args: JSON.parse(args),
          status: "succeeded",
          result: traj[index + 1].content,
        })),
      );
      expect(steps.filter(({ kind }) => kind === "tool")).toMatchObject(calls);
      expect(steps.filter(({ parent }) => parent !== null)).toEqual([]);
      // Each message stands in the trace once.
      const said = steps.flatMap((step) => (step.kind === "model" ? [...step.messages, step] : []));
      expect(said.map(({ text }) => text)).toEqual(traj.slice(0, -1).map(({ content }) => content ?? ""));
    }
  });

  test("every provider exchange reaches the agent as it was, by fetch or node:http in turn", async () => {
    const exchanges = recordedExchanges();
    const provider = await rawServer(({ headers }, response) => {
      const { status, contentType, body } = exchanges.find(({ file }) => file === headers["x-file"]);
      response.writeHead(status, { "content-type": contentType }).end(body);
    });
    // A spent quota would stop the run, so after an error the agent tries again and gets a good reply.
    const source = ({ file, request, reply, protocol }, at: number) => {
      const client = at % 2 === 0 ? "post" : "httpPost";
      const good = exchanges.find((other) => other.protocol === protocol && !other.reply.error);
      return `async () => {
        const call = async (headers) => {
          const url = env.VENDOR_URL + ${JSON.stringify(request.path)};
          const response = await ${client}(url, ${JSON.stringify(request.body)}, headers);
          return [response.status ?? response.statusCode, await text(response.body ?? response)];
        };
        const seen = await call({ "x-file": "${file}" });
        if (${Boolean(reply.error)}) await call({ "x-file": "${good.file}" });
        return seen;
      }`;
    };
    const config = { providers: { vendor: { baseUrl: provider.url, baseUrlEnv: "VENDOR_URL" } } };
    const { of } = await agents(
      Object.fromEntries(exchanges.map((one, at) => [one.file, source(one, at)])),
      {},
      { config },
    ).run();

    expect(exchanges).toHaveLength(66);
    for (const { file, status, body, reply } of exchanges) {
      expect(of[file].output, file).toEqual([status, body]);
      const [step] = stepsOf(of[file], "model");
      const { inputTokens = null, cachedTokens = null, outputTokens = null } = reply.usage ?? {};
      expect(step, file).toMatchObject({ text: reply.text, inputTokens, cachedTokens, outputTokens });
      expect([step.error, step.finish, step.model]).toEqual([
        reply.error?.message,
        reply.finish,
        reply.model ?? step.requestedModel,
      ]);
      if (reply.reportedUsd !== undefined) expect(step.usd, file).toBe(reply.reportedUsd);
      if (!reply.error)
        expect(stepsOf(of[file], "tool"), file).toMatchObject(
          reply.toolCalls.map(({ name, args }) => ({ name, args })),
        );
    }
  });
});
