import { stringifyJson } from "../../base/json.js";
import type { JudgeSpec } from "../../suite/manifest.js";
import type { CheckOutcome } from "../../suite/types.js";
import { type AskModel, askUntilUnderstood } from "../ask.js";
import { whyNotWhole } from "../context.js";
import { withoutReasoning } from "../reasoning.js";
import type { Performance } from "../types.js";
import { Undecided } from "../undecided.js";
import { type Masker, quote } from "../violations.js";
import { judgeInstructions, judgeRecord } from "./prompt.js";
import { readVerdicts } from "./verdicts.js";

const RAW_REPLY_KEPT = 1000;

/** Passes when the judge finds every criterion met. Throws `Undecided` when it gives no verdict. */
export async function runJudge(
  spec: JudgeSpec,
  performance: Performance,
  ask: AskModel,
  masker: Masker,
): Promise<CheckOutcome & { missed: string[] }> {
  const { history = [], goal, reference, trace } = performance;
  const turns = performance.turns.map(({ input, output }) => ({ input, output: withoutReasoning(output) }));
  const notWhole = spec.trace && whyNotWhole(trace);
  if (notWhole) throw new Undecided(notWhole);
  const record = judgeRecord({
    goal,
    turns: [...history, ...turns],
    reference,
    steps: spec.trace ? trace?.steps : undefined,
  });
  const verdicts = await askUntilUnderstood(
    ask,
    { system: judgeInstructions(spec), messages: [{ role: "user", text: record }] },
    (reply) => readVerdicts(reply, spec.criteria, record),
    (reply) => quote(reply, masker, RAW_REPLY_KEPT),
  );

  const missed = verdicts.filter(({ met }) => !met);
  const told =
    missed.length > 0
      ? missed.map(({ name, reason }) => `missed ${name}: ${reason}`)
      : verdicts.map(({ name, reason }) => `${name}: ${reason}`);
  const answerLength = stringifyJson(turns.at(-1)?.output ?? "").length;
  return {
    passed: missed.length === 0,
    reason: told.join("\n"),
    missed: missed.map(({ name }) => name),
    // Calibration shows which of these go with the judge's mistakes, and judges are known to favour length.
    metrics: { ...Object.fromEntries(verdicts.map(({ name, met }) => [name, met])), answerLength },
  };
}
