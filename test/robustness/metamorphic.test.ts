import { expect, test } from "vitest";
import { withVariants } from "../../src/engine/metamorphic.js";
import { project } from "../support/project.js";

const suite = `import { traced } from "stillpass";
  const [getOrder, refund] = ["get_order", "refund"].map((name) => traced(name, (args) => args));
  const tools = { required: [{ name: "refund", args: { id: 7 } }] };
  export default { repeats: 1, setup: () => ({ turns: 0 }),
    agent(input, { state, history }) {
      if (state.turns++ !== history.length) throw new Error("the world is not fresh");
      getOrder({ id: 7 });
      if (input.includes("refund")) refund({ id: 7 });
      return input.includes("rude") ? "No." : "Done.";
    },
    cases: [
      { name: "steady", turns: ["Hi", "refund 7"], variants: ["please refund 7", "7: refund it"], expect: { tools } },
      { name: "wording", input: "refund 7", variants: ["refund order 7", "money back for 7"], expect: { tools } },
      { name: "answer", input: "refund 7", variants: ["rude refund"], expect: { contains: "Done" } },
      { name: "failing", input: "hello", variants: ["refund"], expect: { tools } },
      { name: "plain", input: "refund 7", expect: { tools } },
    ] };`;

test("rewordings run in a world of their own, and must call the same tools and meet the same expect", async () => {
  const { run } = project({ "a.eval.ts": suite });
  const plain = await run();
  expect(plain.attempts.map(({ status }) => status)).toEqual(["passed", "passed", "passed", "failed", "passed"]);

  const { artifact, attempts } = await run(["--metamorphic"]);
  expect(artifact.metamorphic).toBe(true);
  expect(attempts).toMatchObject([
    {
      status: "passed",
      checks: [{}, { name: "metamorphic", metrics: { variants: 2 } }],
      variants: [{ input: "please refund 7", output: "Done." }, {}],
    },
    {
      status: "failed",
      reason: expect.stringMatching(
        /^metamorphic: variant 2 calls get_order, not get_order, refund; variant 2: expect: required tool refund/,
      ),
    },
    { status: "failed", reason: expect.stringContaining('variant 1: expect: does not contain "Done"') },
    { status: "failed", checks: [{}, { name: "metamorphic", status: "skipped", skippedBy: "expect" }] },
    { status: "passed", checks: [{ name: "expect" }] },
  ]);

  // With its variants a case is graded otherwise, so it is compared with nothing unless it now always fails.
  const gated = await run(["--metamorphic", "--baseline", plain.artifact.id, "--rule", "strict"]);
  expect(gated.artifact.baseline.cases.map(({ status }) => status)).toEqual([
    "changed",
    "regressed",
    "regressed",
    "changed",
    "unchanged",
  ]);
});

test("an attempt that stops the run keeps its reason, and no rewording runs", async () => {
  const orders = [];
  const halted = { graded: true, checks: [], halt: { code: "provider.auth" } };
  const execute = async (order) => orders.push(order) && halted;
  expect(await withVariants({ execute }, "run-all").execute({ case: { variants: ["again"] } })).toBe(halted);
  expect(orders).toHaveLength(1);
});
