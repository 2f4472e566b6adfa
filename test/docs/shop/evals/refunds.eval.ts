import { defineSuite } from "stillpass";
import { answer } from "../src/support.js";

export default defineSuite({
  agent: (input: string) => answer(input),
  readOnly: ["get_order"],
  cases: [1, 2, 3, 4, 5, 6].map((order) => ({
    name: `order ${order}`,
    input: `Refund order ${order}, it arrived broken`,
    expect: { tools: { required: ["refund"] } },
    tags: order === 1 ? ["smoke"] : [],
  })),
});
