import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after: ({ screen }) => expect(screen.join("\n")).toMatch(/Nothing was left out.*profile prompt-2.*3 of 3 passed/s),
} satisfies Given;
