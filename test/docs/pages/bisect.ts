import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  async setup({ commit, write, sh }) {
    await commit();
    await sh("git tag v1.4 && npx stillpass run refunds");
    write({ "prompt.md": "Never refund." });
    await commit();
  },
  after({ screen }) {
    expect(screen.at(-1)).toContain("Commit found.");
  },
} satisfies Given;
