import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after: (reader) => expect(reader.screen.join("\n")).toMatch(/budget\.spent.*18 of 18 passed.*order 1 3 3/s),
} satisfies Given;
