import type { Script } from "../../src/testing/index.js";

/** Plays the shop's agent, any judge and any simulated user. It never refunds once its prompt says "Never refund". */
export const shopModel: Script = ({ messages, lastUser, toolResults, tools }) => {
  const system = messages.find(({ role }) => role === "system")?.text ?? "";
  if (system.startsWith("You grade")) {
    const criteria = [...system.matchAll(/^ {2}"(.+)": \{ "reason"/gm)].map(([, name]) => name);
    return JSON.stringify(
      Object.fromEntries(criteria.map((name) => [name, { reason: "It holds.", met: true, level: 2 }])),
    );
  }
  if (system.startsWith("You play a user")) return messages.length > 2 ? "[DONE]" : "Refund order 7, it came broken";

  const wantsRefund = /refund|broken|money back/i.test(lastUser) && !/never refund/i.test(system);
  const args = { orderId: /\d+/.exec(lastUser)?.[0] ?? "7" };
  const next = ["get_order", ...(wantsRefund ? ["refund"] : [])].find(
    (name) => tools.some((tool) => tool.name === name) && !toolResults.some((result) => result.name === name),
  );
  if (next) return { toolCalls: [{ name: next, args }] };
  return wantsRefund ? `Your refund for order ${args.orderId} is on its way.` : `Order ${args.orderId} has shipped.`;
};
