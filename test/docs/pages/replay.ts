import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after({ screen: [, replayed, , chaotic, reworded] }) {
    expect(replayed).toMatch(/18 of 18 passed.*spent \$0\.00 /s);
    expect(chaotic).toContain("Fail only under chaos");
    expect(reworded).toContain("3 of 3 passed");
  },
} satisfies Given;
