import { expect } from "vitest";
import { lacksPython } from "../../support/project.js";
import type { Given } from "../reader.js";

export default {
  lacks: lacksPython,
  after: ({ screen }) => expect(screen.join("\n").match(/stubs answered for refund \(3 calls\)/g)).toHaveLength(2),
} satisfies Given;
