import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  setup: ({ commit }) => commit(),
  before: { "# exits with 5": ({ write }) => write({ "prompt.md": "Never refund" }) },
  replace: { "4c1d07a9e2": ({ screen }) => /(\w{10}) open regression/.exec(screen.join("\n"))[1] },
  after({ screen, read }) {
    for (const report of [screen.join("\n"), read("finding.md")])
      expect(report).toMatch(/Differences in the requests.*Never refund.*The baseline calls/s);
    expect(screen.join("\n")).toContain("confirmed by a second run: pass rate 100% → 0%; 6 cases that passed now fail");
    expect(screen.at(-1)).toContain("resolved regression · cause: version");
  },
} satisfies Given;
