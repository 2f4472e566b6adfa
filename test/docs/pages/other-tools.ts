import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after: ({ screen }) => expect(screen.join("\n")).toMatch(/5 of 6 passed\nread from a table/),
} satisfies Given;
