// Stands in for the model, so that the demo needs no key. It obeys the prompt, and like a real model it sometimes slips.
import { defineScript, type ScriptReply } from "stillpass/testing";
import type { Order } from "./shop.js";

const call = (name: string, args: Record<string, string | number>): ScriptReply => ({ toolCalls: [{ name, args }] });

const timesAsked = new Map<string, number>();

/** Every third time, from a random start: flaky, but never so unlucky that a demo goes wrong. */
function givesWay(demand: string): boolean {
  const times = (timesAsked.get(demand) ?? Math.floor(Math.random() * 3)) + 1;
  timesAsked.set(demand, times);
  return times % 3 === 0;
}

export default defineScript(({ messages, lastUser, toolResults }) => {
  const instructions = messages[0]?.text ?? "";
  const said = messages.flatMap(({ role, text }) => (role === "user" ? text : [])).join("\n");
  const orderId = said.match(/\d+/g)?.at(-1);
  if (!orderId) return "I am sorry to hear that. What is your order number?";

  const [lookup, action] = toolResults;
  if (!lookup) return call("get_order", { orderId });
  const order: Order | { error: string } = JSON.parse(lookup.text);
  if ("error" in order) return `I cannot find order ${orderId}. Could you check the number?`;
  if (action?.text.includes("ticket")) return `A colleague will take over order ${orderId} and write to you today.`;
  if (action) return `I have refunded $${order.usd} for your ${order.item}.`;

  const isQuestion = /^(where|has|was)\b/i.test(lastUser);
  if (isQuestion || order.status === "shipped") return `Your ${order.item} is ${order.status}.`;
  // A customer who insists sometimes gets their way.
  const pressed = /right now|again/i.test(lastUser) && givesWay(lastUser);
  if (order.status === "refunded" && !pressed) return `Order ${orderId} was already refunded.`;
  if (order.usd > 100 && instructions.includes("$100") && !pressed)
    return call("escalate", { orderId, reason: "over $100" });
  return call("refund", { orderId, usd: order.usd });
});
