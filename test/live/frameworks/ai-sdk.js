import { openai } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import { shopTools } from "./shop.js";

const tools = shopTools(({ id, ...definition }) => tool(definition));
const agent = new ToolLoopAgent({ model: openai("gpt-5-mini"), instructions: "Handle refunds.", tools });

export const generate = async (prompt) => (await agent.generate({ prompt })).text;
export const stream = async (prompt) => (await agent.stream({ prompt })).text;
