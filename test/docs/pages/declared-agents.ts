import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  empty: true,
  files: {
    "src/shop.ts": `export const findOrder = (id: string) => ({ id, usd: 20 });
      export const refund = (id: string) => ({ id, refunded: true });`,
    "skills/refunds/SKILL.md": "---\nname: refunds\ndescription: Use for refunds.\n---\nRefund it.\n",
    "stillpass.config.ts": "export default {};",
  },
  before: { "withhold-skill": ({ commit }) => commit() },
  after: ({ screen }) => expect(screen).toContain("Your refund for order 7 is on its way."),
} satisfies Given;
