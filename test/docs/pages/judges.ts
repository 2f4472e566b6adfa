import { expect } from "vitest";
import type { Given } from "../reader.js";

export default {
  before: {
    "--labels": ({ read, write }) => write({ "labels.csv": read("labels.csv").replaceAll(",,,,\r\n", ",yes,,,\r\n") }),
  },
  after: ({ screen }) => expect(screen.join("\n")).toMatch(/6 labels, 6 matched.*under today's checks/s),
} satisfies Given;
