import { cases } from "../compare/repository.js";
import { ASK, model } from "../support/project.js";

export const HOSTILE = '<img src=x onerror="alert(1)">|';

export const CONFIG = {
  prices: { tiny: { input: 1, output: 1 }, mid: { input: 100, output: 100 }, big: { input: 1000, output: 1000 } },
  profiles: { kind: { env: { WORD: "good" } }, rude: { env: { WORD: "bad" } } },
};

export const FILES = {
  "agent.js": `${ASK}export default (input) => ask((process.env.WORD ?? "good") + " " + input, "big");`,
  "a.eval.yaml": JSON.stringify({
    agent: { module: "./agent.js" },
    concurrency: 2,
    cases: cases(12).map((one, at) => (at === 0 ? { ...one, name: HOSTILE } : one)),
  }),
  "stillpass.config.yaml": JSON.stringify(CONFIG),
};

/** Every model but the tiny one repeats what it is told. */
export const provider = () => model(({ model, lastUser }) => (model === "tiny" ? "no" : lastUser));

export const GRID = ["--grid", "model=tiny,mid", "--grid", "profile=kind,rude", "--margin", "30"];
export const WINNER = "model=mid profile=kind";
