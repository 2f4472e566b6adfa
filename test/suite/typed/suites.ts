import * as z from "zod";
import type { PastTurn } from "../../../src/suite/agent-call.js";
import { check, defineConfig, defineSuite } from "../../../src/suite/define.js";

interface Db {
  refunds: string[];
}
interface Answer {
  total: number;
  lines: { id: string; count: number }[];
  kind: "refund" | "order";
}
declare function seedShop(): Promise<{ db: Db }>;
declare function answer(input: string, history: PastTurn<string, string>[], db: Db): Promise<string>;
declare function quote(input: { order: number }): Promise<Answer>;

export const refunds = defineSuite({
  name: "refunds",
  setup: () => seedShop(),
  agent: (input: string, { history, state }) => answer(input, history, state.db),
  checks: [
    check("refunded once", ({ state }) => state.db.refunds.length === 1),
    // @ts-expect-error: the state has no such field
    check("typo", ({ state }) => state.db.refnds.length === 1),
    // @ts-expect-error: a score is not an outcome
    check("score", ({ state }) => state.db.refunds.length),
    // @ts-expect-error: the answer is text
    { name: "in place", run: ({ output }) => output.total > 0 },
  ],
  teardown: ({ state }) => state.db.refunds.pop(),
  cases: [
    {
      name: "within policy",
      input: "Refund order 7, it arrived broken",
      expect: {
        contains: "refund",
        tools: { required: [{ name: "refund", args: { orderId: "7" } }], forbidden: ["delete_order"] },
      },
      variants: ["Order 7 came broken, I want my money back"],
    },
    // @ts-expect-error: the agent takes text
    { input: 7 },
    // @ts-expect-error: the agent gives text
    { input: "a", expect: { equals: 7 } },
  ],
});

export const quotes = defineSuite({
  agent: quote,
  cases: [
    { input: { order: 1 }, expect: { json: { kind: "order", lines: [{ id: "a" }] }, schema: z.object({}) } },
    { input: { order: 2 }, checks: [check("total", ({ input, output }) => output.total > input.order)] },
    // @ts-expect-error: the answer has no such field
    { input: { order: 3 }, expect: { json: { totl: 1 } } },
    // @ts-expect-error: the answer has no such field
    { input: { order: 4 }, checks: [check("typo", ({ output }) => output.totl > 0)] },
  ],
});

export const wrongState = defineSuite({
  setup: async ({ dir }) => ({ dir, ...(await seedShop()) }),
  // @ts-expect-error: the state has no such field
  agent: (input: string, { state }) => state.database + input,
  cases: "cases.csv",
});

export const setupLast = defineSuite({
  agent: (input: string, { state }) => answer(input, [], state.db),
  setup: seedShop,
  cases: [{ input: "a", expect: { equals: "b", json: { a: 1 } } }],
});

export const literalOutput = defineSuite({
  agent: (input: string) => (input ? "yes" : "no"),
  cases: [{ input: "a", expect: { equals: "yes" } }],
});

const shared = check("short", ({ output }) => output.length < 9);

export const untyped = defineSuite({
  agent: { command: ["python", "agent.py"] },
  setup: { module: "./seed.js" },
  checks: [shared, check("any", ({ state, output }) => state.a === output.b)],
  cases: [{ input: { a: 1 }, expect: { equals: 7, json: { a: [1] } } }],
});

export const config = defineConfig({ agents: { quote }, masks: [/a/, { env: "KEY" }] });
