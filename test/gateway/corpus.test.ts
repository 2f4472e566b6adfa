import { describe, expect, test } from "vitest";
import { hasCorpus } from "../support/corpus.js";
import { tauProject } from "../support/tau.js";

describe.skipIf(!hasCorpus)("recorded traffic (needs STILLPASS_CORPUS)", () => {
  test("tau-bench's 200 airline conversations give its published pass^k, and every tool call with its result", async () => {
    const { run, conversations } = await tauProject();
    const { artifact } = await run();
    expect(artifact.summary).toMatchObject({ cases: 50, attempts: 200, unscored: 0, toolCalls: 1164 });
    expect(artifact.summary.passHatK.map((share) => share.toFixed(3))).toEqual(["0.420", "0.273", "0.220", "0.200"]);

    for (const { task_id, trial, traj } of conversations) {
      const { attempts } = artifact.cases.find(({ context }) => context.task === task_id);
      const { steps } = attempts.find(({ repeat }) => repeat === trial + 1).trace;
      const calls = traj.flatMap(({ tool_calls = [] }, index) =>
        tool_calls.map(({ function: { name, arguments: args } }) => ({
          name,
          args: JSON.parse(args),
          status: "succeeded",
          result: traj[index + 1].content,
        })),
      );
      expect(steps.filter(({ kind }) => kind === "tool")).toMatchObject(calls);
      expect(steps.filter(({ parent }) => parent !== null)).toEqual([]);
      // Each message stands in the trace once.
      const said = steps.flatMap((step) => (step.kind === "model" ? [...step.messages, step] : []));
      expect(said.map(({ text }) => text)).toEqual(traj.slice(0, -1).map(({ content }) => content ?? ""));
    }
  });
});
