import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  before: { "--baseline": (reader) => reader.write({ "prompt.md": "Never refund." }) },
  after: ({ screen }) => expect(screen.join("\n").match(/^Regressed\./gm)).toHaveLength(2),
} satisfies Given;
