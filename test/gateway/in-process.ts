import { Masker } from "../../src/base/mask.js";
import { Budget } from "../../src/gateway/budget.js";
import { readBody } from "../../src/gateway/call.js";
import { Gateway } from "../../src/gateway/gateway.js";
import { resolveUpstreams } from "../../src/suite/models/providers.js";
import { toSentEvents } from "../../src/wire/bedrock/event-stream.js";
import { AWS_EVENT_STREAM } from "../../src/wire/bedrock/framing.js";
import type { DialectName } from "../../src/wire/dialects.js";
import { writeReply } from "../../src/wire/dialects.js";
import { onTestFinished } from "../support/overlapping.js";
import { read } from "../wire/support.js";
import { rawServer } from "./support.js";

const parameters = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
const TOOLS = ["look", "pay"].map((name) => ({ name, description: `To ${name}`, parameters }));
const hi = [{ role: "user", content: "Hi" }];

/** A first request in each dialect, with the tools `look`, which reads, and `pay`, which writes. */
export const OPENING = {
  "openai-chat": { model: "m", messages: hi, tools: TOOLS.map((tool) => ({ type: "function", function: tool })) },
  "openai-responses": { model: "m", input: hi, tools: TOOLS.map((tool) => ({ type: "function", ...tool })) },
  anthropic: {
    model: "m",
    messages: hi,
    tools: TOOLS.map(({ parameters: input_schema, ...tool }) => ({ ...tool, input_schema })),
  },
  gemini: { contents: [{ role: "user", parts: [{ text: "Hi" }] }], tools: [{ functionDeclarations: TOOLS }] },
  "gemini-interactions": {
    model: "m",
    store: false,
    input: "Hi",
    tools: TOOLS.map((tool) => ({ type: "function", ...tool })),
  },
  bedrock: {
    messages: [{ role: "user", content: [{ text: "Hi" }] }],
    toolConfig: {
      tools: TOOLS.map(({ parameters: json, ...tool }) => ({ toolSpec: { ...tool, inputSchema: { json } } })),
    },
  },
  "ai-sdk": {
    prompt: [{ role: "user", content: [{ type: "text", text: "Hi" }] }],
    tools: TOOLS.map(({ parameters: inputSchema, ...tool }) => ({ type: "function", ...tool, inputSchema })),
  },
  "bedrock-anthropic": {
    anthropic_version: "bedrock-2023-05-31",
    messages: hi,
    tools: TOOLS.map(({ parameters: input_schema, ...tool }) => ({ ...tool, input_schema })),
  },
};
export const PATHS = {
  "openai-chat": "/v1/chat/completions",
  "openai-responses": "/v1/responses",
  anthropic: "/v1/messages",
  gemini: "/v1beta/models/m:generateContent",
  "ai-sdk": "/v3/ai/language-model",
  "gemini-interactions": "/v1beta/interactions",
  bedrock: "/model/m/converse",
  "bedrock-anthropic": "/model/m/invoke",
};

let ids = 0;

/** A reply's body. A call is a tool's name, or a whole call. */
export function reply(dialect: DialectName, calls: (string | object)[], { text = "", stream = false } = {}) {
  const toolCalls = calls.map((call) => ({
    id: `call_${++ids}`,
    args: { id: "7" },
    ...(typeof call === "string" ? { name: call } : call),
  }));
  return writeReply(dialect, { id: `r${++ids}`, text, toolCalls, usage: null } as never, stream).chunks.join("");
}

/** An attempt at a gateway, whose provider sends these bodies in turn and then says "Bye". */
export async function attempt(
  dialect: DialectName,
  bodies: unknown[],
  {
    access = {},
    alteration = undefined,
    shadowed = true,
    prices = {},
    budget = new Budget(undefined),
    chaos = undefined,
    namedTools = [],
  } = {},
) {
  const waiting = [...bodies];
  const provider = await rawServer((_, response) => {
    const next = waiting.shift() ?? reply(dialect, [], { text: "Bye" });
    if (typeof next === "function") return next(response);
    const body = typeof next === "string" ? next : JSON.stringify(next);
    response
      .writeHead(200, { "content-type": /^[[{]/.test(body) ? "application/json" : "text/event-stream" })
      .end(body);
  });
  const upstream = resolveUpstreams({ openai: { baseUrl: provider.url } }, {}).find(({ name }) => name === "openai");
  const gateway = new Gateway({
    upstreams: [upstream],
    env: {},
    masker: new Masker(),
    budget,
    chaos,
    namedTools,
    listener: { onCharge() {}, onRateLimit() {} },
    prices,
    models: {},
    maxModelCalls: 100,
    shadow: { access: { readOnly: ["look"], ...access }, alteration, shadowing: shadowed },
  });
  onTestFinished(() => gateway.close());
  const session = gateway.openSession({ case: "a", repeat: 1 }, "a", shadowed ? { callStub: undefined } : undefined);
  session.beginTurn(1);

  /** The opening request with these fields laid over it. */
  const incoming = (
    fields = {},
    { path = PATHS[dialect], method = "POST", headers = {}, encode = Buffer.from } = {},
  ) => {
    const body = encode(method === "POST" ? JSON.stringify({ ...OPENING[dialect], ...fields }) : "");
    return { session, upstream, path, method, headers, body };
  };
  const send = async (...request: Parameters<typeof incoming>) => {
    const got = { status: 0, text: "" };
    const pieces = [];
    let isFramed = false;
    const sink = {
      head(status, headers) {
        got.status = status;
        isFramed = headers["content-type"] === AWS_EVENT_STREAM;
      },
      data: (piece) => void pieces.push(piece),
      end() {},
      break() {},
    };
    await gateway.serve(incoming(...request), sink, new AbortController());
    got.text = (await readBody(isFramed ? toSentEvents(pieces) : pieces)).toString();
    const said = read(dialect, got.text, { status: got.status });
    return { ...got, said, calls: said.toolCalls.map(({ name }) => name) };
  };
  const sent = () => provider.requests.map(({ body }) => JSON.parse(body || "{}"));
  const tools = () => session.recorder.steps().filter((step) => step.kind === "tool");
  const steps = async () => (await session.observe(false, true)).trace.steps;
  return { send, sent, tools, steps, incoming, session, gateway, waiting };
}
