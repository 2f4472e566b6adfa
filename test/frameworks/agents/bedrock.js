/** The AWS SDK for JavaScript, which speaks HTTP/2. The order's number chooses the API. */
import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
  InvokeModelCommand,
  InvokeModelWithResponseStreamCommand,
} from "@aws-sdk/client-bedrock-runtime";
import { z } from "zod";
import { instructions, shopTools } from "./shop.js";

const client = new BedrockRuntimeClient({});
const modelId = "us.anthropic.claude-sonnet-4-5-20250929-v1:0";
const specs = shopTools.map(({ name, description, schema }) => ({ name, description, json: z.toJSONSchema(schema) }));
const run = async (name, input) => JSON.stringify(await shopTools.find((tool) => tool.name === name).run(input));

async function converse(messages, streams) {
  const tools = specs.map(({ json, ...spec }) => ({ toolSpec: { ...spec, inputSchema: { json } } }));
  const request = { modelId, system: [{ text: instructions }], messages, toolConfig: { tools } };
  if (!streams) return (await client.send(new ConverseCommand(request))).output.message.content;
  const blocks = [];
  for await (const event of (await client.send(new ConverseStreamCommand(request))).stream) {
    const { contentBlockIndex: at, start, delta } = event.contentBlockStart ?? event.contentBlockDelta ?? {};
    if (start) blocks[at] = { toolUse: { ...start.toolUse, input: "" } };
    if (delta?.toolUse) blocks[at].toolUse.input += delta.toolUse.input;
    if (delta?.text) blocks[at] = { text: (blocks[at]?.text ?? "") + delta.text };
  }
  for (const { toolUse } of blocks) if (toolUse) toolUse.input = JSON.parse(toolUse.input);
  return blocks;
}

async function byConverse(input, streams) {
  const messages = [{ role: "user", content: [{ text: input }] }];
  for (;;) {
    const content = await converse(messages, streams);
    const results = [];
    for (const { toolUseId, name, input } of content.flatMap(({ toolUse }) => toolUse ?? []))
      results.push({ toolResult: { toolUseId, content: [{ text: await run(name, input) }] } });
    if (results.length === 0) return content[0].text;
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
}

async function invoke(messages, streams) {
  const tools = specs.map(({ json, ...spec }) => ({ ...spec, input_schema: json }));
  const body = { anthropic_version: "bedrock-2023-05-31", max_tokens: 500, system: instructions, messages, tools };
  const request = { modelId, contentType: "application/json", body: JSON.stringify(body) };
  const parse = (bytes) => JSON.parse(Buffer.from(bytes));
  if (!streams) return parse((await client.send(new InvokeModelCommand(request))).body).content;
  const blocks = [];
  for await (const { chunk } of (await client.send(new InvokeModelWithResponseStreamCommand(request))).body) {
    const { index, content_block, delta } = parse(chunk.bytes);
    if (content_block) blocks[index] = { ...content_block, json: "" };
    if (delta?.text) blocks[index].text += delta.text;
    if (delta?.partial_json) blocks[index].json += delta.partial_json;
  }
  return blocks.map(({ json, ...block }) => (json ? { ...block, input: JSON.parse(json) } : block));
}

async function byInvoke(input, streams) {
  const messages = [{ role: "user", content: input }];
  for (;;) {
    const content = await invoke(messages, streams);
    const results = [];
    for (const { id, name, input } of content.filter(({ type }) => type === "tool_use"))
      results.push({ type: "tool_result", tool_use_id: id, content: await run(name, input) });
    if (results.length === 0) return content[0].text;
    messages.push({ role: "assistant", content }, { role: "user", content: results });
  }
}

export function answer(input) {
  const order = Number(input.at(-1));
  return (order <= 2 ? byConverse : byInvoke)(input, order % 2 === 0);
}
