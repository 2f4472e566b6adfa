import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after: ({ screen }) => expect(screen.join("\n")).toContain("3 of 3 passed"),
} satisfies Given;
