// The lines of a file to import, in several shapes. A job is an agent's span around model calls and tools.
import { hash } from "node:crypto";

const START = Date.UTC(2026, 0, 1);
const INSTRUCTIONS = "You handle refunds. Look the order up, refund it, then tell the customer. ".repeat(3);
const json = JSON.stringify;

const attributes = (fields) =>
  Object.entries(fields).map(([key, value]) => ({
    key,
    value: typeof value === "number" ? { intValue: String(value) } : { stringValue: value },
  }));

/** In the dialect of Chat Completions. */
function conversationOf(job, tools) {
  const calls = Array.from({ length: tools }, (_, nth) => {
    const call = { id: `call_${job}_${nth}`, function: { name: "refund", arguments: json({ order: job + nth }) } };
    return [
      { role: "assistant", tool_calls: [call] },
      { role: "tool", tool_call_id: call.id, content: '{"refunded":true}' },
    ];
  });
  return [
    { role: "system", content: INSTRUCTIONS },
    { role: "user", content: `Refund order ${job}, it arrived broken` },
    ...calls.flat(),
    { role: "assistant", content: `Order ${job} is refunded.` },
  ];
}

function inParts({ role, content, tool_calls: [call] = [], tool_call_id: id }) {
  const asked = call && { id: call.id, name: call.function.name, arguments: JSON.parse(call.function.arguments) };
  const other = id ? { type: "tool_call_response", id, response: JSON.parse(content) } : { type: "text", content };
  return { role, parts: [asked ? { type: "tool_call", ...asked } : other] };
}

const genAi = {
  agent: (name) => ({ "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name }),
  model: (asked, reply, tokens) => ({
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-4o-mini",
    "gen_ai.usage.input_tokens": tokens,
    "gen_ai.usage.output_tokens": 20,
    "gen_ai.input.messages": json(asked.map(inParts)),
    "gen_ai.output.messages": json([inParts(reply)]),
  }),
  tool: ({ id, function: call }, result) => ({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": call.name,
    "gen_ai.tool.call.id": id,
    "gen_ai.tool.call.arguments": call.arguments,
    "gen_ai.tool.call.result": result,
  }),
};

function flat(list, messages) {
  const entries = messages.flatMap(({ tool_calls: [call] = [], ...fields }, at) => {
    const asked = call && {
      id: call.id,
      "function.name": call.function.name,
      "function.arguments": call.function.arguments,
    };
    const calls = Object.entries(asked ?? {}).map(([key, value]) => [`tool_calls.0.tool_call.${key}`, value]);
    return [...Object.entries(fields), ...calls].map(([key, value]) => [`llm.${list}.${at}.message.${key}`, value]);
  });
  return Object.fromEntries(entries);
}

const openInference = {
  agent: (name) => ({ "openinference.span.kind": "AGENT", "agent.name": name }),
  model: (asked, reply, tokens) => ({
    "openinference.span.kind": "LLM",
    "llm.system": "openai",
    "llm.model_name": "gpt-4o-mini",
    "llm.token_count.prompt": tokens,
    "llm.token_count.completion": 20,
    "input.value": json({ messages: asked }),
    ...flat("input_messages", asked),
    ...flat("output_messages", [reply]),
  }),
  tool: ({ function: call }, result) => ({
    "openinference.span.kind": "TOOL",
    "tool.name": call.name,
    "input.value": call.arguments,
    "output.value": result,
  }),
};

const ownerOf = (job) => ({
  "session.id": `thread-${job >> 2}`,
  "user.id": `user-${(job >> 2) % 5000}`,
  "tenant.id": `tenant-${job % 20}`,
});

function spansOf(job, convention, tools) {
  const traceId = hash("md5", String(job));
  const idOf = (nth) => hash("md5", `${job} ${nth}`).slice(0, 16);
  const span = (nth, fields, end = nth * 100 + 90) => ({
    traceId,
    spanId: idOf(nth),
    parentSpanId: nth === 0 ? "" : idOf(0),
    name: "work",
    kind: 1,
    startTimeUnixNano: `${START + job * 1000 + nth * 100}000000`,
    endTimeUnixNano: `${START + job * 1000 + end}000000`,
    attributes: attributes(fields),
    status: nth === 0 && job % 50 === 0 ? { code: 2, message: "gave up" } : {},
  });
  const messages = conversationOf(job, tools);
  const steps = messages
    .slice(2)
    .map((message, at) =>
      span(
        at + 1,
        message.role === "tool"
          ? convention.tool(messages[at + 1].tool_calls[0], message.content)
          : convention.model(messages.slice(0, at + 2), message, 200 + (job % 100)),
      ),
    );
  return [...steps, span(0, { ...convention.agent(`desk-${job % 3}`), ...ownerOf(job) }, messages.length * 100)];
}

function requestOf(spans) {
  const resource = { attributes: attributes({ "service.name": "shop", "service.version": "1.4.0" }) };
  return json({ resourceSpans: [{ resource, scopeSpans: [{ spans }] }] });
}

const together = (convention, tools) => (jobs) => requestOf(jobs.flatMap((job) => spansOf(job, convention, tools)));

/** Each makes the text for some jobs, of all `count`. */
export const SHAPES = {
  genai: together(genAi, 1),
  openinference: together(openInference, 1),
  /** 22 spans, whose calls each repeat the conversation. */
  long: together(genAi, 10),
  /** Each span of a trace comes a quarter of the file after the one before, so each job is made four times. */
  scattered: (jobs, count) =>
    requestOf(
      jobs
        .flatMap((job) => [0, 1, 2, 3].map((nth) => job * 4 + nth))
        .map((at) => spansOf(at % count, genAi, 1)[Math.floor(at / count)]),
    ),
  transcripts: (jobs) =>
    jobs
      .map((job) =>
        json({ id: job, user: ownerOf(job)["user.id"], created: START + job * 1000, messages: conversationOf(job, 1) }),
      )
      .join("\n"),
};
