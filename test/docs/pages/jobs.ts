import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  files: {
    "evals/refunds.eval.ts": null,
    "evals/refunds.eval.yaml": `agent: { module: ../src/support.ts, export: answer }
checks: [{ judge: { name: tone, model: openai/gpt-6-luna, criteria: { polite: It is polite } } }]
cases: [{ input: Hi }]
`,
  },
  after({ screen }) {
    expect(screen.join("\n")).toMatch(/tool +refund.*Added 1 job.*1\.3\.0 +1 .* 1 +100%.*1\.4\.0 +1 .* 1 +100%/s);
  },
} satisfies Given;
