/** How often canaries and anchors alarm, on simulated models and judges. Arguments choose among the tables. */
import { evaluateAnchors } from "../../src/routines/anchors/evaluate.js";
import { canaryOf } from "../../src/routines/canary/canary.js";
import { evaluateCanary, takeReference } from "../../src/routines/canary/evaluate.js";
import type { Ask } from "../../src/routines/canary/sample.js";
import { drawBeta, seeded } from "../../src/stats/math/random.js";
import type { CanaryOptions } from "../../src/suite/options/canaries.js";
import { head, percent, printTables, row } from "../tables.js";
import { drawHabits, judgeWith, labelled, modelWith, shifted } from "./simulated.js";

const SPREAD = 3;
const random = seeded("detectors");

interface Scene {
  options?: Partial<CanaryOptions>;
  /** How far each logit moves: anew in every call, for a whole day, and for good. */
  rounding?: number;
  daily?: number;
  change?: number;
}

/** Each model gets one reference, and `days` checks against it. */
async function watch({ options, rounding = 0, daily = 0, change = 0 }: Scene, models: number, days: number) {
  const canary = canaryOf({ model: "a/b", ...options });
  const totals = { alarms: 0, calls: 0, moved: 0 };
  for (let model = 0; model < models; model++) {
    const before = drawHabits(canary.prompts, SPREAD, random);
    const after = shifted(before, change, random);
    const onADay = (yamlStyle: typeof before): Ask => modelWith(shifted(yamlStyle, daily, random), random, rounding);
    const reference = await takeReference(canary, onADay(before));
    for (const [prompt, logits] of before) totals.moved += distance(logits, after.get(prompt) as number[]);
    for (let day = 0; day < days; day++) {
      const today = onADay(after);
      const ask: Ask = (prompt, temperature) => {
        totals.calls++;
        return today(prompt, temperature);
      };
      totals.alarms += Number((await evaluateCanary(canary, reference, ask, random)).changed);
    }
  }
  const checks = models * days;
  return {
    ...totals,
    checks,
    calls: Math.round(totals.calls / checks),
    moved: totals.moved / models / canary.prompts.length,
  };
}

/** The total variation distance at temperature 1. */
function distance(...both: [number[], number[]]): number {
  const [one, other] = both.map((logits) => {
    const sum = logits.reduce((all, logit) => all + Math.exp(logit), 0);
    return logits.map((logit) => Math.exp(logit) / sum);
  });
  return one.reduce((all, chance, nth) => all + Math.abs(chance - other[nth]), 0) / 2;
}

async function quiet(): Promise<void> {
  head("Unchanged model", "Stated rate", "Alarms", "Calls a check");
  const scenes: [string, Scene][] = [
    ["Sampled", {}],
    ["Sampled, at a rate high enough to count", { options: { falseAlarmRate: 0.05 } }],
    ["Sampled, logits off by 0.1 each day", { daily: 0.1 }],
    [
      "Temperature 0, logits off by 0.1 each day and each call",
      { options: { temperature: 0 }, daily: 0.1, rounding: 0.1 },
    ],
  ];
  for (const [title, scene] of scenes) {
    const { alarms, checks, calls } = await watch(scene, 40, 50);
    row(title, canaryOf({ model: "", ...scene.options }).falseAlarmRate, `${alarms} of ${checks}`, calls);
  }
}

async function power(): Promise<void> {
  const settings = [{}, { samples: 4 }, { temperature: 0 }];
  head("Share of answers that moved", "Default", "`samples: 4`", "`temperature: 0`");
  for (const change of [0.5, 0.75, 1, 1.5, 4]) {
    const found = [];
    for (const options of settings) found.push(await watch({ options, change }, 100, 1));
    row(percent(found[0].moved), ...found.map(({ alarms, checks }) => percent(alarms / checks)));
  }
}

/** A judge is sure of most anchors and wavers on some. A move turns a share of them against their labels. */
async function anchors(): Promise<void> {
  const turned = [0, 0.1, 0.2, 0.3];
  head("Anchors", ...turned.map((share) => (share ? `${percent(share)} turned` : "Unchanged")));
  for (const count of [10, 20, 40, 100]) {
    const cells = [];
    for (const share of turned) {
      const trials = share ? 500 : 5000;
      let alarms = 0;
      for (let trial = 0; trial < trials; trial++) {
        const agrees = Array.from({ length: count }, () => drawBeta(random, 0.85, 0.15));
        const { reference } = await evaluateAnchors(labelled(count), new Map(), judgeWith(agrees, random), "command");
        const now = agrees.map((chance, nth) => (nth < share * count ? 0 : chance));
        alarms += Number(
          (await evaluateAnchors(labelled(count), reference, judgeWith(now, random), "command")).outcome === "moved",
        );
      }
      cells.push(percent(alarms / trials));
    }
    row(count, ...cells);
  }
}

printTables({ quiet, power, anchors });
