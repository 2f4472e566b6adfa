import { stringifyJson } from "../../base/json.js";
import type { JudgeSpec } from "../../suite/manifest.js";
import type { CheckOutcome } from "../../suite/types.js";
import { type AskModel, askUntilParsed } from "../ask.js";
import { whyNotWhole } from "../context.js";
import { withoutReasoning } from "../reasoning.js";
import type { GradingInput } from "../types.js";
import { CheckUndecided } from "../undecided.js";
import { quote, type TextMasker } from "../violations.js";
import { judgeInstructions, judgeRecord } from "./prompt.js";
import { readVerdicts } from "./verdicts.js";

const RAW_REPLY_KEPT = 1000;

/** Passes when the judge finds every criterion met. Throws `Undecided` when it gives no verdict. */
export async function runJudge(
  spec: JudgeSpec,
  performance: GradingInput,
  ask: AskModel,
  masker: TextMasker,
): Promise<CheckOutcome & { missed: string[] }> {
  const { history = [], goal, reference, trace } = performance;
  const turns = performance.turns.map(({ input, output }) => ({ input, output: withoutReasoning(output) }));
  const notWhole = spec.trace && whyNotWhole(trace);
  if (notWhole) throw new CheckUndecided(notWhole);
  const record = judgeRecord({
    goal,
    turns: [...history, ...turns],
    reference,
    steps: spec.trace ? trace?.steps : undefined,
  });
  const verdicts = await askUntilParsed(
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
