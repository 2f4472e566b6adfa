import { defineSuite } from "stillpass";
import { agent, concurrency, FORM, inputs } from "./work.js";

export default defineSuite({
  agent,
  concurrency,
  repeats: 1,
  cases: inputs().map((input: string) => ({ input, expect: { contains: input, matches: FORM } })),
});
