/** A shop's log with five kinds of failure. Each comes from what a tool returned then, and today every order is delivered. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "../../src/stats/math/random.js";
import { AGENT, shop } from "./support.js";

/** By the order's state, with how many of 2,000 conversations have it. The first two have the same calls and cause. */
export const KINDS = {
  "lost in transit": 120,
  "held at customs": 6,
  "gift wrapped": 40,
  unavailable: 25,
  processing: 9,
};
const COMMENTS = ["Useless", "That did not help", "Wrong answer", "I want a human", undefined, undefined];
const THINGS = ["mug", "lamp", "kettle", "chair", "rug", "clock", "vase", "desk"];

export function play({ lastUser, toolResults }) {
  const order = /order (\d+)/.exec(lastUser)?.[1];
  const call = (name) => ({ toolCalls: [{ name, args: { order } }] });
  const say = (reply) => JSON.stringify({ reply });
  if (!order) return say("Hello");
  if (toolResults.length === 0) return call("get_order");
  const { state } = JSON.parse(toolResults[0].text);
  if (state === "processing" && toolResults.length < 3) return call("get_order");
  if (state === "unavailable" && toolResults.length < 2) return call("refund");
  if (state === "gift wrapped") return `\`${say("It is wrapped")}\``;
  return say(state === "delivered" ? "It was delivered" : "I cannot help with that");
}

/** One record for each model call, newest first. Every other conversation names its user. */
function logOf(seed: string) {
  const next = seeded(seed);
  const pick = (items) => items[Math.floor(next() * items.length)];
  const states = Object.entries(KINDS).flatMap(([state, count]) => Array(count).fill(state));
  const all = Array.from({ length: 2000 }, (_, at) => ({ state: states[at] ?? "delivered", rank: next() }));
  const records = all
    .sort((a, b) => a.rank - b.rank)
    .flatMap(({ state }, order) => {
      const lastUser = JSON.stringify(
        `${pick(["Where is", "Any news of", "Please find"])} my ${pick(THINGS)}, order ${order}?`,
      );
      const messages: object[] = [{ role: "user", content: JSON.parse(lastUser) }];
      const toolResults = [];
      const calls = [];
      for (;;) {
        const reply = play({ lastUser, toolResults });
        const id = `call_${order}_${calls.length}`;
        const asked = typeof reply === "string" ? undefined : reply.toolCalls[0];
        const tool_calls = asked && [
          { id, type: "function", function: { name: asked.name, arguments: JSON.stringify(asked.args) } },
        ];
        const message = { role: "assistant", content: asked ? null : reply, tool_calls };
        calls.push({
          timestamp: 1_780_000_000 + 10 * order + calls.length,
          session_id: `chat-${order}`,
          user_id: order % 2 === 0 ? `user-${order}` : undefined,
          request: { model: "gpt-4o-mini", messages: [...messages] },
          response: {
            choices: [{ message, finish_reason: "stop" }],
            usage: { prompt_tokens: 200, completion_tokens: 20 },
          },
        });
        if (!asked) break;
        const text = JSON.stringify(asked.name === "refund" ? "done" : { state, parcel: `PX${order}X` });
        toolResults.push({ text });
        messages.push(message, { role: "tool", tool_call_id: id, content: text });
      }
      const feedback = state === "delivered" ? pick(["up", undefined]) : { value: "down", comment: pick(COMMENTS) };
      Object.assign(
        calls.at(-1),
        state === "gift wrapped" ? { error: `Unexpected token at position ${order}` } : { feedback },
      );
      return calls;
    });
  return records
    .reverse()
    .map((record) => JSON.stringify(record))
    .join("\n");
}

/** The log is imported and then deleted, so that a search of the project's files finds only what Stillpass wrote. */
export async function plantedShop(seed: string) {
  const agent = AGENT.replace('owner: process.env.OWNER ?? "someone"', 'state: "delivered"');
  const where = await shop({ "agent.js": agent, "log.jsonl": logOf(seed) }, play);
  const { result: imported } = await where.json(["jobs", "import", "log.jsonl", "--agent", "refunds"]);
  rmSync(join(where.dir, "log.jsonl"));
  return { ...where, imported };
}

export const KEEP = ["keep", "--expect", "{ notContains: cannot help }"];
export const CONFIRM = ["--confirm-shared", "--confirm-subject"];
export const casesOf = ({ groups }) => groups.flatMap(({ cases }) => cases);
export const kindsOf = (cases) => [...new Set(cases.map((kept) => kept.case.stubs[0].result.state))].sort();
