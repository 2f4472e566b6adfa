import { expect } from "vitest";
import { lacksPython } from "../../support/project.js";
import type { Given } from "../reader.js";

export default {
  lacks: lacksPython,
  after({ screen }) {
    expect(screen.join("\n")).toMatch(/6 of 6 passed.*2 of 2 passed/s);
  },
} satisfies Given;
