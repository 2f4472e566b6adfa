import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  before: {
    "--baseline": ({ write }) => write({ "prompt.md": "Never refund." }),
    "--no-fail": ({ write }) => write({ "prompt.md": "Refund what arrived broken." }),
  },
  after({ screen, read }) {
    expect(screen.join("\n").match(/^Regressed\./gm)).toHaveLength(2);
    expect([read("junit.xml"), read("gate.md")]).toEqual([
      expect.stringContaining('failures="0"'),
      expect.stringMatching(/unchanged/i),
    ]);
  },
} satisfies Given;
