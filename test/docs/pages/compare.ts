import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  async setup({ commit, write }) {
    await commit();
    write({ "prompt.md": "Never refund." });
  },
  after({ screen, read }) {
    expect([screen.at(-1), read("check.md")]).toEqual(["worse\n", expect.stringContaining("refunds: Worse")]);
  },
} satisfies Given;
