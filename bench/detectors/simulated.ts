/** Models and judges that answer by chance. */
import type { AnchoredJudge, LabelledAnchor } from "../../src/routines/anchors/evaluate.js";
import type { Ask } from "../../src/routines/canary/sample.js";
import { drawNormal, type Random } from "../../src/stats/math/random.js";

/** For each prompt, the logits of its possible answers. */
export type Habits = Map<string, number[]>;

const ANSWERS = 30;

/** With a `spread` of 3, a prompt's likeliest answer comes about half the time at temperature 1. */
export function drawHabits(prompts: readonly string[], spread: number, random: Random): Habits {
  return new Map(prompts.map((prompt) => [prompt, Array.from({ length: ANSWERS }, () => spread * drawNormal(random))]));
}

export function shifted(yamlStyle: Habits, by: number, random: Random): Habits {
  return new Map(
    [...yamlStyle].map(([prompt, logits]) => [prompt, logits.map((one) => one + by * drawNormal(random))]),
  );
}

/** `rounding` moves each logit anew in every call, so that even temperature 0 varies. */
export function modelWith(yamlStyle: Habits, random: Random, rounding = 0): Ask {
  return async (prompt, temperature = 1) => {
    // The largest of the logits plus Gumbel noise is a draw from their softmax.
    const noise = (): number => rounding * drawNormal(random) - temperature * Math.log(-Math.log(random() || 0.5));
    const scores = (yamlStyle.get(prompt) as number[]).map((logit) => logit + noise());
    return { text: String(scores.indexOf(Math.max(...scores))), model: "pinned" };
  };
}

export function labelled(count: number): LabelledAnchor[] {
  return Array.from({ length: count }, (_, nth) => ({
    id: `${nth}`,
    judge: "tone",
    passed: nth % 2 === 0,
    definition: "",
  }));
}

/** `agrees` is, by anchor, the chance of the label's verdict. */
export function judgeWith(agrees: number[], random: Random): AnchoredJudge {
  return async ({ id, passed }) => (random() < agrees[Number(id)] ? passed : !passed);
}
