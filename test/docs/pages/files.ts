import { expect } from "vitest";
import { SPRING } from "../../media/support.js";
import type { Given } from "../reader.js";

export default {
  setup: ({ write }) => write({ "evals/receipts/7.png": SPRING }),
  after: ({ read }) => expect(read("receipts.html")).toContain(SPRING.toString("base64")),
} satisfies Given;
