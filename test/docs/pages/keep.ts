import { expect } from "vitest";
import { aJob } from "../../jobs/support.js";
import { store } from "../../keep/support.js";
import type { Given } from "../reader.js";

const input = "Refund order 7, the mug arrived broken. Write to ann@example.com";

const lookup = { id: "1", kind: "tool", name: "get_order", args: { orderId: "7" }, status: "succeeded", result: "ok" };

export default {
  files: {
    "prompt.md": "Never refund.",
    "evals/refunds.eval.ts": `import { answer } from "../src/support.js";
export default { agent: (input: string) => answer(input), readOnly: ["get_order"], cases: [{ input: "Hi" }] };
`,
  },
  setup: (reader) =>
    store(reader, [aJob({ subject: "user-17" }), aJob({ input, trace: { steps: [lookup] }, startedAt: Date.now() })]),
  before: { "# live": (reader) => reader.write({ "prompt.md": "Refund what arrived broken." }) },
  after({ screen, read }) {
    expect(read("evals/refunds.eval.ts")).toContain("Write to [redacted-1]");
    expect(screen.join("\n")).toMatch(/regression \(failed 3 of 3.*\b0%.*100%.*Would remove.*Removed\s+1 job/s);
  },
} satisfies Given;
