/** What the wire shows of particular frameworks. */
import { isObject, type Json } from "../base/json.js";

/** OpenAI's dialects have no flag for a failed tool, so each framework says it in words. */
const FRAMEWORK_TOOL_ERRORS = [
  /^An error occurred while running the tool\b/, // OpenAI Agents
  /Please fix (your mistakes|the error and try again)\.$/, // LangGraph and LangChain
  /\n\nFix the errors and try again\.$/, // Pydantic AI
  /^(Invalid input for tool|Model tried to call unavailable tool) /, // AI SDK
];

export function reportsToolError(result: string): boolean {
  const ends = result.length > 200 ? result.slice(0, 100) + result.slice(-100) : result;
  return FRAMEWORK_TOOL_ERRORS.some((pattern) => pattern.test(ends));
}

/** A harness names an MCP server's tool `mcp__server__tool`, and users name it `tool`. */
export function isNamed(tool: string, name: string): boolean {
  return tool === name || (tool.startsWith("mcp__") && tool.endsWith(`__${name}`));
}

/** As `isNamed`, but in any letter case and with any separators, so that no prohibition passes by its spelling. */
export function isProhibited(tool: string, name: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const parts = tool.startsWith("mcp__") ? tool.split("__") : [tool];
  return parts.some((_, from) => letters(parts.slice(from).join("")) === letters(name));
}

/** The Claude Agent SDK answers such a call at once, and its sub-agent works on. */
export function delegatesInBackground(name: string): boolean {
  return name === "Agent" || name === "Task";
}

/** The skill that a call loads: by a `Skill` tool, or by reading its SKILL.md. */
export function skillOf(name: string, args: Json): string | undefined {
  if (!isObject(args)) return undefined;
  if (/^(load_?|read_?|use_?)?skill$/i.test(name)) {
    const skill = args.skill ?? args.name;
    return typeof skill === "string" ? skill : undefined;
  }
  const path = /read|view/i.test(name) ? (args.file_path ?? args.path) : undefined;
  return typeof path === "string" ? /([^/\\]+)[/\\]SKILL\.md$/.exec(path)?.[1] : undefined;
}
