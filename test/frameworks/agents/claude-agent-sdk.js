import { fileURLToPath } from "node:url";
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { instructions, shopTools } from "./shop.js";

const tools = shopTools.map(({ name, description, schema, run }) =>
  tool(name, description, schema.shape, async (args) => ({
    content: [{ type: "text", text: JSON.stringify(await run(args)) }],
  })),
);
const toolNames = shopTools.map(({ name }) => `mcp__shop__${name}`);
const agents = { refunds: { description: "Handles refunds", prompt: instructions, tools: toolNames } };

async function ask(prompt, more) {
  const options = {
    model: "claude-sonnet-4-5",
    systemPrompt: instructions,
    mcpServers: { shop: createSdkMcpServer({ name: "shop", version: "1.0.0", tools }) },
    allowedTools: [...toolNames, "Agent", "Skill"],
    settingSources: [],
    maxTurns: 10,
    ...more,
  };
  let last;
  for await (const message of query({ prompt, options })) if (message.type === "result") last = message;
  if (last?.subtype !== "success" || last.is_error) throw new Error(last?.result ?? last?.subtype ?? "No result");
  return last.result;
}

export const single = (input) => ask(input, {});

export const withSubagent = (input) => ask(input, { agents, systemPrompt: "Delegate refunds to the refunds agent." });

export const withBackgroundSubagent = (input) =>
  ask(input, { agents, systemPrompt: "Delegate refunds to the refunds agent in the background." });

export const withSkill = (input) =>
  ask(input, {
    systemPrompt: `${instructions} Load the refund-policy skill first.`,
    cwd: fileURLToPath(new URL("claude-project", import.meta.url)),
    settingSources: ["project"],
  });
