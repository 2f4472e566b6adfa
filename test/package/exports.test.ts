import { expect, test } from "vitest";

test("the public names change only on purpose", async () => {
  expect(Object.keys(await import("../../src/testing/index.js")).sort()).toEqual([
    "defineScript",
    "startScriptedModel",
  ]);
  expect(Object.keys(await import("../../src/ready-made.js")).sort()).toEqual([
    "answerRelevance",
    "faithfulness",
    "referenceAgreement",
    "retrievalPrecision",
    "retrievalRecall",
    "similarity",
  ]);
  expect(Object.keys(await import("../../src/index.js")).sort()).toEqual([
    "StillpassError",
    "bisect",
    "check",
    "compare",
    "defineAgent",
    "defineConfig",
    "defineSuite",
    "file",
    "judge",
    "readRun",
    "record",
    "run",
    "traced",
    "useConfig",
    "why",
  ]);
});
