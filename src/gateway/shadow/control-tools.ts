/** Tools that only steer an agent. Stubbed, they would stop it; but `transfer_to_account` moves money, so no name is proof. */

import type { ToolCall, ToolSpec } from "../../wire/index.js";
import { object } from "../../wire/index.js";

/** What a request shows of the agent that sent it. */
export interface RequestSource {
  userAgent: string;
  /** The model must call a tool, and may not answer in text. */
  forcesTool: boolean;
  /** How many tools the model may choose from. */
  toolCount: number;
}

/** The descriptions that frameworks write for the tools that they make. */
const HANDOFFS = [
  /^Handoff to the .+ agent to handle the request\./, // OpenAI Agents
  /^Ask agent '.+' for help$/, // LangGraph's swarm and supervisor
  /^Transfer the question to another agent\./, // Google ADK
];
const OUTPUTS = [
  /^(\w+: )?The final response which ends this conversation$/, // Pydantic AI
  /^Provides a final answer to the given problem\.$/, // smolagents
  /^Respond with a JSON object\.$/, // AI SDK
  /^Tool for extracting structured output from the model's response\.$/, // LangChain
];
/** With a schema that has a description of its own, the framework's default name and a forced call are what is left. */
const OUTPUT_NAME = /^(final_result(_\w+)?|final_answer|extract-\d+)$/;
/** The Claude Agent SDK gives every tool of the user's a prefix, so a bare name there is its own. */
const HARNESS_TOOLS = ["Agent", "Task", "TaskOutput", "Skill", "ToolSearch", "StructuredOutput"];

export function isOutputTool({ name, description = "" }: ToolSpec, { forcesTool, toolCount }: RequestSource): boolean {
  // LangChain's `extract` stands alone. Among other tools, that name may well unpack an archive.
  const hasDefaultName = OUTPUT_NAME.test(name) || (name === "extract" && toolCount === 1);
  return OUTPUTS.some((pattern) => pattern.test(description)) || (forcesTool && hasDefaultName);
}

export function isControl({ name, args, type }: ToolCall, tool: ToolSpec | undefined, sender: RequestSource): boolean {
  if (type === "tool_search_call" || type?.startsWith("video_")) return true;
  // An isolated sub-agent makes a git worktree, or runs on another machine.
  if (sender.userAgent.startsWith("claude-cli/")) return HARNESS_TOOLS.includes(name) && !object(args).isolation;
  if (!tool || type === "mcp_approval_request") return false;
  // Anthropic defines `wait`, so it alone comes without a schema.
  if (name === "wait" && !tool.description && !tool.parameters) return true;
  return HANDOFFS.some((pattern) => pattern.test(tool.description ?? "")) || isOutputTool(tool, sender);
}
