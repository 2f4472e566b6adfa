import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after: ({ screen }) => expect(screen.join("\n")).toMatch(/covers\.length .* unchanged.*No regression was found/s),
} satisfies Given;
