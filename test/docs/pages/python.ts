import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after({ screen: [first, checked] }) {
    expect(first).toContain("6 of 6 passed");
    expect(checked).toContain("3 of 3 passed");
  },
} satisfies Given;
