import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  after({ screen, read }) {
    expect(screen.join("\n")).toMatch(/Arm 4 +model=gpt-4.1-nano profile=long.*Choose model=gpt-4.1-nano/s);
    expect([screen.at(-1), read("race.html")]).toEqual([
      "model=gpt-4.1-nano\n",
      expect.stringContaining("Cases by arms"),
    ]);
  },
} satisfies Given;
