import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after({ screen: [run, own], provider }) {
    expect(run).toContain("18 of 18 passed");
    expect(own).toBe("Hello! Hi\n");
    expect(provider.requests).toEqual([]);
  },
} satisfies Given;
