import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  before: {
    "--baseline": async ({ commit, write }) => {
      await commit();
      write({ "prompt.md": "Never refund." });
    },
  },
  after: ({ screen }) => expect(screen.join("")).toMatch(/^Regressed\..*^Worse\./ms),
} satisfies Given;
