import { Masker } from "../../src/base/mask.js";
import { Budget } from "../../src/gateway/budget.js";
import { Gateway } from "../../src/gateway/gateway.js";
import { resolveUpstreams } from "../../src/suite/models/providers.js";
import { model } from "../support/project.js";

export const PATHS = {
  "openai-chat": "/v1/chat/completions",
  "openai-responses": "/v1/responses",
  anthropic: "/v1/messages",
  gemini: "/v1beta/models/m:generateContent",
};

export const chat = (content: string, more = {}) => ({
  model: "gpt-4o-mini",
  messages: [{ role: "user", content }],
  ...more,
});

/** A provider, and attempts at a gateway before it. */
export async function gatewayAt(script: Parameters<typeof model>[0]) {
  const provider = await model(script);
  let attempts = 0;

  /** Runs `agent`, which is given a function that sends a request and returns the reply's text. */
  async function attempt(
    agent: (send: (body: object, more?: object) => Promise<string>, id: string) => Promise<unknown>,
    {
      after = undefined,
      url = provider.url,
      key = "key-of-the-team",
      masks = {},
      follow = {},
      ignore = [],
      timedOut = false,
    } = {},
  ) {
    const upstreams = resolveUpstreams({ openai: { baseUrl: url } }, { OPENAI_API_KEY: key });
    const masker = new Masker({ literals: [], patterns: [], ...masks });
    const budget = new Budget(undefined);
    const gateway = new Gateway({
      ...{ upstreams, env: {}, masker, budget, prices: {}, models: {}, maxModelCalls: 100 },
      listener: { onCharge() {}, onRateLimit() {} },
      log: { masker, ignore, project: "/app", scratch: "/scratch", localSecret: () => "local", keepsReplies: true },
    });
    const id = `attempt-id-${++attempts}`;
    const order = after && { replies: after.replies, notBefore: 0, ...follow };
    const session = gateway.openSession({ case: "a", repeat: 1 }, id, undefined, order);
    session.beginTurn(1);
    const send = async (body: object, { path = PATHS["openai-chat"], headers = {} } = {}) => {
      const pieces = [];
      const sink = { head() {}, data: (piece) => void pieces.push(piece), end() {}, break() {} };
      const upstream = upstreams.find(({ name }) => name === "openai");
      const request = { session, upstream, path, method: "POST", headers, body: Buffer.from(JSON.stringify(body)) };
      await gateway.serve(request, sink, new AbortController());
      return Buffer.concat(pieces).toString();
    };
    const before = provider.requests.length;
    const answer = await agent(send, id);
    const observed = await session.observe(false, !timedOut);
    await gateway.close();
    const live = provider.requests.slice(before);
    const logged = session.log.finish(observed.trace, { turns: [{ output: answer }], checks: [] });
    return { answer, live, spentUsd: budget.spentUsd, ...observed, ...logged };
  }
  return { provider, attempt };
}
