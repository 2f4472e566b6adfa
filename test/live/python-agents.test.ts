/** Python frameworks' agents as `export`. Needs test/frameworks/.venv. Run with STILLPASS_LIVE_AGENTS=1. */
import { describe, expect, test } from "vitest";
import { hasPython, inPython, moduleAgent, refundCase, refundProject } from "../frameworks/support.js";
import { outline } from "../trace/support.js";

const SHOP = "model get_order model refund model";
const unwrapped = (name: string) => moduleAgent("python_unwrapped.py", name);

describe.skipIf(!process.env.STILLPASS_LIVE_AGENTS || !hasPython)("without a wrapper", { timeout: 180_000 }, () => {
  test.each(["graph", "saving_graph", "openai_agent", "pydantic_agent"])("%s holds a conversation", async (name) => {
    const conversation = {
      ...refundCase(8),
      input: undefined,
      history: [{ input: "Hello", output: "Hi there" }],
      turns: ["Refund order 7", "Refund order 8"],
      context: { customer: "ann" },
    };
    const { run, provider } = await refundProject(unwrapped(name), {
      cases: [conversation],
      repeats: 2,
      concurrency: 1,
    });
    const { attempts, warnings } = await run([], inPython);
    expect(attempts.map(({ reason, trace }) => reason ?? outline(trace))).toEqual(Array(2).fill(`${SHOP} ${SHOP}`));
    expect(warnings).toEqual([]);
    expect(provider.requests).toHaveLength(12);
    // The second attempt's second turn: each earlier message once, with the tools' results, and none of the first attempt's.
    expect(provider.requests[9].messages.flatMap(({ role, text }) => (role === "tool" ? role : text || []))).toEqual([
      ...["You handle refunds.", "Hello", "Hi there"],
      ...["Refund order 7", "tool", "tool", "Refunded order 7.", "Refund order 8"],
    ]);
  });

  test("a pause is no answer, and a file is not sent as text", async () => {
    const cases = [refundCase(7), { name: "file", input: { receipt: { $file: "receipt.txt" } } }];
    const p = await refundProject(unwrapped("pausing_agent"), { cases, concurrency: 1 });
    p.write({ "receipt.txt": "Paid" });
    const [paused, file] = (await p.run([], inPython)).attempts;
    expect(paused.reason).toMatch(/paused for a tool's approval/);
    expect(file.reason).toMatch(/file as base64 text/);
  });

  test("an uncompiled graph, and deps that the context lacks, are explained", async () => {
    const uncompiled = await (await refundProject(unwrapped("builder"))).json(["run"], inPython);
    expect(uncompiled.error.message).toMatch(/has not been compiled/);
    const { attempts } = await (await refundProject(unwrapped("pydantic_agent"))).run([], inPython);
    expect(attempts[0].reason).toMatch(/deps cannot be made from the case's context \(customer: Field required\)/);
  });
});
