/** Plants one cause, and reads which the findings name. The canary and the anchors use their real tests. */
import { checkAnchors } from "../../src/routines/anchors/check.js";
import type { AnchorJudges } from "../../src/routines/anchors/judges.js";
import { canaryOf } from "../../src/routines/canary/canary.js";
import { checkCanary } from "../../src/routines/canary/check.js";
import type { Finding } from "../../src/routines/findings/finding.js";
import { dropped } from "../../src/stats/gate/simulate.js";
import type { Random } from "../../src/stats/math/random.js";
import { mean } from "../../src/stats/reliability.js";
import { drawHabits, type Habits, modelWith, shifted } from "../detectors/simulated.js";
import type { SimulatedSuite } from "./simulation.js";
import { play } from "./years.js";

const QUIET_NIGHTS = 10;
const NIGHTS_AFTER = 7;
const POINTS = 12;
/** How often the judge's verdict on an anchor is not its usual one, and on how many its usual one is wrong. */
const JUDGE = { noise: 0.04, wrong: 0.1 };
const CANARY = canaryOf({ model: "provider/smart" });

interface Stage {
  suite: SimulatedSuite;
  random: Random;
  yamlStyle: Habits;
  /** By anchor. */
  usualVerdicts: boolean[];
}

interface Plant {
  cause: Finding["cause"];
  plant(stage: Stage): void;
  /** Default: 100. */
  anchors?: number;
}

function worsen({ suite }: Stage, points = POINTS): void {
  suite.chances = dropped(suite.chances, points);
}

/** Logits that move by 2 change the likeliest answer to about half of the prompts. */
const model = (logits: number, name?: string): Plant => ({
  cause: "model",
  plant(stage) {
    stage.yamlStyle = shifted(stage.yamlStyle, logits, stage.random);
    if (name) stage.suite.models = [name];
    worsen(stage);
  },
});

/** It fails the same share of the anchors that it passed as of the attempts that passed. */
const judge = (points: number, anchors?: number): Plant => ({
  cause: "judge",
  anchors,
  plant(stage) {
    const share = points / 100 / (mean(stage.suite.chances) ?? 1);
    stage.usualVerdicts = stage.usualVerdicts.map((passes) => passes && stage.random() >= share);
    worsen(stage, points);
  },
});

/** A share of the attempts is left to a coin with these odds. */
const randomness = (share: number, odds?: number): Plant => ({
  cause: "consistency",
  plant({ suite }) {
    const coin = odds ?? mean(suite.chances) ?? 0;
    suite.chances = suite.chances.map((chance) => (1 - share) * chance + share * coin);
  },
});

export const PLANTS: Record<string, Plant> = {
  "A model with a new name": model(2, "smart-2"),
  "Another model under the same name": model(2),
  "A stricter judge": judge(POINTS),
  "More randomness, same pass rate": randomness(0.35),
  "More randomness, lower pass rate": randomness(0.35, 0.4),
  "A worse version": {
    cause: "version",
    plant(stage) {
      stage.suite.version = "1.1.0";
      worsen(stage);
    },
  },
};

/** Changes at the edge of what the detectors can see. */
export const FAINT_PLANTS: Record<string, Plant> = {
  "The same name, and nearly the same habits": model(0.7),
  "A stricter judge, with 40 anchors": judge(POINTS, 40),
  "A stricter judge, with 20 anchors": judge(POINTS, 20),
};

/** Returns the findings that were opened in the week after the change. */
export function findingsAfter(
  { plant, anchors: length = 100 }: Plant,
  chances: number[],
  random: Random,
): Promise<Finding[]> {
  return play(chances, random, {}, async (simulation, suite) => {
    const { project } = simulation;
    const anchors = Array.from({ length }, (_, id) => ({
      id: `${id}`,
      judge: "right",
      passed: random() < 0.65,
      definition: "",
    }));
    const usualVerdicts = anchors.map(({ passed }) => passed !== random() < JUDGE.wrong);
    const stage: Stage = { suite, random, yamlStyle: drawHabits(CANARY.prompts, 3, random), usualVerdicts };
    const panel: AnchorJudges = {
      anchors,
      judge: async ({ id }) => stage.usualVerdicts[Number(id)] !== random() < JUDGE.noise,
      spentUsd: () => 0,
    };
    const canary = (): Promise<unknown> =>
      checkCanary(project, CANARY, {
        ask: async (...asked) => ({ ...(await modelWith(stage.yamlStyle, random)(...asked)), model: suite.models[0] }),
        spentUsd: () => 0,
        users: async () => [{ agent: suite.agent, how: "its model", routines: ["nightly"] }],
      });
    suite.detectors = async (reason, means) => {
      if (reason === "regression") await canary();
      await checkAnchors(project, { suite: suite.name, agent: suite.agent, reason, ...means }, panel);
    };
    await canary();
    await simulation.nights(QUIET_NIGHTS);
    const plantedAt = simulation.now;
    plant(stage);
    for (let night = 0; night < NIGHTS_AFTER; night++) {
      await simulation.nights(1);
      // The canary's daily turn comes after the routine's, so that the routine meets the change first.
      simulation.now += 3_600_000;
      await canary();
      await simulation.tick();
    }
    return (await simulation.findings()).filter(({ openedAt }) => openedAt > plantedAt);
  });
}
