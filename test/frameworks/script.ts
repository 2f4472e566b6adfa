/** Plays the model for every agent in agents/. "Refund order 7" ends in "Refunded order 7.", if the tools did run. */
import type { ScriptReply, ScriptRequest } from "../../src/testing/index.js";

const ASKED = /Refund order (\w+)/;

const call = (name: string, args: Record<string, string | boolean>): ScriptReply => ({ toolCalls: [{ name, args }] });

export default function refundScript({ messages, tools }: ScriptRequest): ScriptReply | string {
  // A harness adds user messages of its own, such as a skill's text, so the last one may not be the request.
  const start = messages.findLastIndex(({ role, text }) => role === "user" && ASKED.test(text));
  const [request, orderId] = ASKED.exec(messages[start]?.text ?? "") ?? [];
  if (!request || !orderId) return "Which order?";

  const system = messages[0]?.text ?? "";
  const since = messages.slice(start + 1);
  const made = since.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
  const offered = (tool: string) => tools.some(({ name }) => name === tool);
  const pending = (tool: string) => !made.some(({ name }) => name === tool);
  const heard = (words: string) => since.some(({ role, text }) => role !== "assistant" && text.includes(words));
  const done = `Refunded order ${orderId}.`;
  const relayed = heard(done) ? done : "The refunds agent has not answered.";

  if (offered("transfer_to_refunds")) return call("transfer_to_refunds", {});
  if (offered("ask_refunds")) return pending("ask_refunds") ? call("ask_refunds", { input: request }) : relayed;
  if (system.includes("Delegate refunds")) {
    const task = { subagent_type: "refunds", description: "Handle a refund", prompt: request };
    const inBackground = system.includes("refunds agent in the background");
    return pending("Agent") ? call("Agent", inBackground ? task : { ...task, run_in_background: false }) : relayed;
  }
  if (system.includes("refund-policy skill") && pending("Skill")) return call("Skill", { skill: "refund-policy" });

  const steps = ["get_order", "refund"].map((tool) => (offered(tool) ? tool : `mcp__shop__${tool}`));
  if (!steps.every(offered) && pending("ToolSearch")) return call("ToolSearch", { query: `select:${steps}` });
  const next = steps.find(pending);
  if (next) return call(next, { orderId });
  return heard('"refunded"') ? done : "The refund did not go through.";
}
