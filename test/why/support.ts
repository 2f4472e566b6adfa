import type { ScriptRequest } from "../../src/testing/index.js";

/** Source for an agent: `call(dialect, { system, tools, text })` makes one model call with plain `fetch`. */
export const CALL = `
const { OPENAI_BASE_URL, ANTHROPIC_BASE_URL, GOOGLE_GEMINI_BASE_URL, AWS_ENDPOINT_URL_BEDROCK_RUNTIME } = process.env;
const REQUESTS = {
  "openai-chat": ({ system, tools, text }) => [OPENAI_BASE_URL + "/chat/completions", {
    model: "gpt-4o-mini",
    messages: [...system.map((content) => ({ role: "system", content })), { role: "user", content: text }],
    tools: tools.map((tool) => ({ type: "function", function: tool })),
  }],
  "openai-responses": ({ system, tools, text }) => [OPENAI_BASE_URL + "/responses", {
    model: "gpt-4o-mini", instructions: system.join("\\n"), input: text,
    tools: tools.map((tool) => ({ type: "function", ...tool })),
  }],
  anthropic: ({ system, tools, text }) => [ANTHROPIC_BASE_URL + "/v1/messages", {
    model: "claude-haiku-4-5", max_tokens: 100,
    system: system.map((text) => ({ type: "text", text, cache_control: { type: "ephemeral" } })),
    messages: [{ role: "user", content: text }],
    tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
  }],
  gemini: ({ system, tools, text }) => [GOOGLE_GEMINI_BASE_URL + "/v1beta/models/gemini-2.5-flash:generateContent", {
    systemInstruction: { parts: system.map((text) => ({ text })) },
    contents: [{ role: "user", parts: [{ text }] }],
    tools: [{ functionDeclarations: tools }],
  }],
  bedrock: ({ system, tools, text }) => [AWS_ENDPOINT_URL_BEDROCK_RUNTIME + "/model/amazon.nova-lite-v1%3A0/converse", {
    system: system.map((text) => ({ text })),
    messages: [{ role: "user", content: [{ text }] }],
    toolConfig: { tools: tools.map(({ parameters, ...tool }) => ({ toolSpec: { ...tool, inputSchema: { json: parameters } } })) },
  }],
  "gemini-interactions": ({ system, tools, text }) => [GOOGLE_GEMINI_BASE_URL + "/v1beta/interactions", {
    model: "gemini-2.5-flash", system_instruction: system.join("\\n"), input: text,
    tools: tools.map((tool) => ({ type: "function", ...tool })),
  }],
  "ai-sdk": ({ system, tools, text }) => [process.env.AI_GATEWAY_BASE_URL + "/v3/ai/language-model", {
    prompt: [...system.map((content) => ({ role: "system", content })), { role: "user", content: [{ type: "text", text }] }],
    tools: tools.map(({ parameters, ...tool }) => ({ type: "function", ...tool, inputSchema: parameters })),
  }, { "ai-language-model-id": "openai/gpt-4o-mini", "ai-language-model-streaming": "false" }],
  "bedrock-anthropic": (request) => {
    const { model, ...body } = REQUESTS.anthropic(request)[1];
    const url = AWS_ENDPOINT_URL_BEDROCK_RUNTIME + "/model/anthropic.claude-haiku-4-5-20251001-v1%3A0/invoke";
    return [url, { anthropic_version: "bedrock-2023-05-31", ...body }];
  },
};
export async function call(dialect, request) {
  const [url, body, headers] = REQUESTS[dialect](request);
  const token = dialect.startsWith("bedrock") && { authorization: "Bearer " + process.env.AWS_BEARER_TOKEN_BEDROCK };
  const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json", ...token, ...headers }, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  await response.text();
  return "done";
}
`;

/**
 * A Chat Completions agent that `agent.json` describes. It runs its tools, one of which asks a delegate, and answers with
 * the model's last words.
 */
export const SHOP = `
import { appendFileSync, readFileSync } from "node:fs";
const own = JSON.parse(readFileSync("agent.json", "utf8"));
async function loop(system, text, tools, settings) {
  const messages = [{ role: "system", content: system.replace("{id}", crypto.randomUUID()) }, { role: "user", content: text }];
  for (;;) {
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ model: "gpt-4o-mini", ...settings, messages, tools: tools?.map((tool) => ({ type: "function", function: tool })) }),
    });
    if (!response.ok) throw new Error(await response.text());
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const { id, function: { name, arguments: args } } of message.tool_calls) {
      if (name === "refund") appendFileSync("refunds.log", "paid\\n");
      const content = name === "ask_billing" ? await loop(own.billing, JSON.parse(args).question) : JSON.stringify(own.order);
      messages.push({ role: "tool", tool_call_id: id, content });
    }
  }
}
export default async (input) =>
  (await loop(own.system, own.template.replace("{input}", input), own.tools, own.settings)).slice(0, own.cutAt);
`;

export const tool = (name: string, description: string, properties = {}) => ({
  name,
  description,
  parameters: { type: "object", properties },
});

export const GOOD = {
  system: "You help a shop. Be brief.",
  billing: "You know the bills. Round to cents.",
  template: "Question: {input}",
  tools: [tool("get_order", "Look up an order."), tool("ask_billing", "Ask billing.")],
  order: { status: "shipped", usd: 30 },
  settings: { temperature: 0 },
};

export const agentJson = (changes = {}) => ({ "agent.json": JSON.stringify({ ...GOOD, ...changes }, null, 2) });

export const shopFiles = (changes = {}, suite = {}) => ({
  "agent.js": SHOP,
  ...agentJson(changes),
  "shop.eval.yaml": JSON.stringify({
    agent: { module: "./agent.js" },
    concurrency: 1,
    cases: ["a", "b", "c", "d", "e", "f"].map((name) => ({
      name,
      input: `order ${name}`,
      expect: { contains: "fine" },
    })),
    ...suite,
  }),
});

/** All that a request tells the model, as one text. */
export const told = ({ body }: ScriptRequest) => JSON.stringify(body);
