import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after: ({ screen }) => expect(screen[0]).toContain("3 of 3 passed"),
} satisfies Given;
