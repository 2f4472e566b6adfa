import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  async setup({ commit, write }) {
    await commit();
    write({ "prompt.md": "Never refund." });
  },
  after({ screen, read }) {
    for (const report of [screen.join("\n"), read("check.md"), read("comparison.html")])
      expect(report).toMatch(/Differences in the requests.*Never refund\..*The base calls/s);
    expect([screen.at(-1), read("check.md")]).toEqual(["worse\n", expect.stringContaining("refunds: Worse")]);
  },
} satisfies Given;
