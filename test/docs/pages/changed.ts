import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after({ screen }) {
    expect(screen.join("\n")).toMatch(/the results of get_order.*alters no request to a model.*calls reused/s);
  },
} satisfies Given;
