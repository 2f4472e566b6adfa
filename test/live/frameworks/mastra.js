import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { shopTools } from "./shop.js";

const tools = shopTools(createTool);
const agent = new Agent({
  id: "shop",
  name: "Shop",
  model: "openai/gpt-5-mini",
  instructions: "Handle refunds.",
  tools,
});

export const generate = async (prompt) => (await agent.generate(prompt)).text;
export const stream = async (prompt) => (await agent.stream(prompt)).text;
