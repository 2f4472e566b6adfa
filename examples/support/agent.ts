// An ordinary AI SDK agent. It knows nothing of Stillpass.
import { readFileSync } from "node:fs";
import { openai } from "@ai-sdk/openai";
import { generateText, type ModelMessage, stepCountIs, tool } from "ai";
import { z } from "zod";
import type { Shop } from "./shop.js";

const system = readFileSync(new URL("prompt.md", import.meta.url), "utf8");

export async function answer(message: string, past: { input: string; output: string }[], shop: Shop): Promise<string> {
  const earlier = past.flatMap(({ input, output }): ModelMessage[] => [
    { role: "user", content: input },
    { role: "assistant", content: output },
  ]);
  const { text } = await generateText({
    model: openai("gpt-6-luna"),
    system,
    messages: [...earlier, { role: "user", content: message }],
    stopWhen: stepCountIs(6),
    tools: {
      get_order: tool({
        description: "Look up an order by its number.",
        inputSchema: z.object({ orderId: z.string() }),
        execute: ({ orderId }) => shop.orders[orderId] ?? { error: "no such order" },
      }),
      refund: tool({
        description: "Pay an order's price back to the customer.",
        inputSchema: z.object({ orderId: z.string(), usd: z.number() }),
        execute: (refund) => ({ refunds: shop.refunds.push(refund) }),
      }),
      escalate: tool({
        description: "Hand an order to a human colleague.",
        inputSchema: z.object({ orderId: z.string(), reason: z.string() }),
        execute: (escalation) => ({ ticket: shop.escalations.push(escalation) }),
      }),
    },
  });
  return text;
}
