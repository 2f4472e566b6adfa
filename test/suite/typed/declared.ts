import { createOpenAI } from "@ai-sdk/openai";
import { jsonSchema, tool } from "ai";
import * as z from "zod";
import { defineAgent, useConfig } from "../../../src/declared/define.js";
import { defineConfig, defineSuite } from "../../../src/suite/define.js";

const openai = createOpenAI();
const base = { name: "quote", model: "openai/gpt-5-mini", instructions: "Quote." };

const quote = defineAgent({ ...base, output: z.object({ total: z.number() }) });
const support = defineAgent({
  name: "support",
  model: openai("gpt-5-mini"),
  instructions: ({ context }) => `Help ${context.user}.`,
  delegates: [quote],
  tools: {
    plain: {
      inputSchema: z.object({ order: z.number() }),
      needsApproval: ({ order }) => order > 7,
      execute: ({ order }, { context, abortSignal }) => [order.toFixed(), context.tenant, abortSignal?.aborted],
    },
    wrong: {
      inputSchema: z.object({ order: z.number() }),
      // @ts-expect-error: a number is not text
      execute: ({ order }) => order.trim(),
    },
    json: { inputSchema: { type: "object", properties: {} }, execute: (args) => args.anything },
    bare: { readOnly: true, execute: () => "now" },
    sdk: tool({ inputSchema: z.object({ id: z.string() }), needsApproval: true, execute: async ({ id }) => id.length }),
    sdkJson: tool({ inputSchema: jsonSchema<{ id: string }>({ type: "object" }), execute: ({ id }) => id }),
    hosted: openai.tools.webSearch(),
  },
});

export const text: string = await support("Hello", { history: [{ input: "Hi", output: "Hi" }] });
export const total: number = (await quote({ order: 7 })).total;
// @ts-expect-error: the answer has no such field
(await quote("7")).sum;
// @ts-expect-error: a plain function cannot be a delegate
defineAgent({ ...base, delegates: [async () => "hi"] });

defineSuite({ agent: support, setup: () => ({ db: 1 }), cases: [{ input: "Hi", expect: { equals: "Hello" } }] });
defineSuite({ agent: quote, cases: [{ input: { order: 7 }, expect: { json: { total: 3 } } }] });
// @ts-expect-error: the total is a number
defineSuite({ agent: quote, cases: [{ input: "7", expect: { json: { total: "3" } } }] });

useConfig(
  defineConfig({
    agents: { support, echo: { run: (input) => input, readOnly: ["lookup"] } },
    policy: {
      duties: { money: ["request", ["pay", "refund"]] },
      rules: { shell: { tools: "run", args: { command: /^rm / }, decision: "deny" } },
      hooks: { cap: { run: ({ args }) => args.amount < 100 || { deny: "Too much." } }, log: { run() {} } },
    },
  }),
);
