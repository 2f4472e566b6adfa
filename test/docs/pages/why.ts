import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  before: {
    "--baseline": ({ write }) => write({ "prompt.md": "You help the customers of a shop.\nSmile.\nNever refund." }),
  },
  after({ screen, read }) {
    expect(screen.join("\n").match(/^Cause found\./gm)).toHaveLength(2);
    expect(screen.at(-1)).toContain("prompt.md 3 undefined Never refund.");
    for (const report of ["why.html", "summary.md"]) expect(read(report)).toMatch(/prompt\.md:.?3.*Never refund/s);
  },
} satisfies Given;
