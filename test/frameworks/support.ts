import { existsSync } from "node:fs";
import { join } from "node:path";
import { model, project } from "../support/project.js";
import script from "./script.js";

export const agentPath = (file: string) => join(import.meta.dirname, "agents", file);
const python = join(import.meta.dirname, ".venv/bin/python");

/** After `npm ci --ignore-scripts` in this folder. */
export const hasFrameworks = existsSync(join(import.meta.dirname, "node_modules"));
/** After the line at the top of requirements.txt. */
export const hasPython = existsSync(python);

export const moduleAgent = (file: string, name: string) => ({ module: agentPath(file), export: name });
export const pythonAgent = (file: string, modelName: string) => ({ command: [python, agentPath(file), modelName] });

/** One agent of each kind. Each answers "Refund order 7" with "Refunded order 7.", by get_order and refund. */
export const AGENT_KINDS = [
  { kind: "AI SDK", agent: moduleAgent("ai-sdk.js", "responses"), installed: hasFrameworks },
  { kind: "OpenAI Agents", agent: moduleAgent("openai-agents.js", "single"), installed: hasFrameworks },
  { kind: "LangGraph", agent: moduleAgent("langgraph.js", "plain"), installed: hasFrameworks },
  { kind: "Claude Agent SDK", agent: moduleAgent("claude-agent-sdk.js", "single"), installed: hasFrameworks },
  { kind: "Pydantic AI", agent: pythonAgent("pydantic_once.py", "openai:gpt-5-mini"), installed: hasPython },
  { kind: "plain fetch", agent: moduleAgent("plain-fetch.js", "default"), installed: hasFrameworks },
];

export const refundCase = (order: number) => ({
  name: `order ${order}`,
  input: `Refund order ${order}`,
  expect: { equals: `Refunded order ${order}.` },
});

/** A project with one suite for this agent, and the scripted provider that it talks to. */
export async function refundProject(agent: object, settings: object = {}, play = script) {
  const provider = await model(play);
  const suite = { name: "refunds", agent, repeats: 1, cases: [refundCase(7)], ...settings };
  const variables = { ...provider.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  return { ...project({ "refunds.eval.yaml": JSON.stringify(suite) }, variables), provider };
}
