import { expect, test } from "vitest";
import { DIALECT_NAMES } from "../../src/wire/index.js";
import { repository } from "../compare/repository.js";
import { AWS_OFFLINE } from "../support/aws.js";
import { model } from "../support/project.js";
import { CALL } from "./support.js";

const [BEFORE, AFTER] = ["Pay an order's price back.", "Pay an order's price back. Only managers may use this."];
const HARMLESS = [
  "Be polite.",
  "Use plain words.",
  "Never swear.",
  "Sign as Ann.",
  "Quote prices in dollars.",
  "Avoid emoji.",
  "Thank the customer.",
  "Keep to the topic.",
  "Do not guess.",
  "Mention our hours.",
  "Say goodbye.",
];

const tools = (description: string) => `const parameters = { type: "object", properties: {} };
export const tools = [
  { name: "get_order", description: "Look up an order.", parameters },
  { name: "refund", description: ${JSON.stringify(description)}, parameters },
];`;
const prompt = (count: number) =>
  `export const system = ${JSON.stringify([
    ["You help a shop.", ...HARMLESS.slice(0, count).filter((_, at) => at % 2 === 0)].join(" "),
    [...HARMLESS.slice(0, count).filter((_, at) => at % 2 === 1), "Look orders up first."].join("\n"),
  ])};`;
const suite = (dialect: string) => `import { call } from "./call.js";
import { system } from "./prompt.js";
import { tools } from "./tools.js";
const refunds = [1, 2, 3, 4].map((n) => ({ input: "Refund order " + n, expect: { tools: { required: ["refund"] } } }));
export default {
  concurrency: 1,
  agent: (text) => call("${dialect}", { system, tools, text }),
  cases: [...refunds, { input: "Where is order 1", expect: { tools: { required: ["get_order"] } } }],
};`;

test("among twelve commits, the guilty tool description is named in each dialect, and no harmless prompt edit is", {
  timeout: 180_000,
}, async () => {
  const server = await model(({ lastUser, tools }) => {
    const refunds = lastUser.startsWith("Refund") && !tools[1].description?.includes("managers");
    return { toolCalls: [{ name: refunds ? "refund" : "get_order" }] };
  });
  const suites = Object.fromEntries(DIALECT_NAMES.map((dialect) => [`${dialect}.eval.js`, suite(dialect)]));
  const shop = repository(
    { "call.js": CALL, "tools.js": tools(BEFORE), "prompt.js": prompt(0), ...suites },
    { ...server.env, ...AWS_OFFLINE },
  );
  const made = await shop.cli("run", "--report", "baseline/");
  expect(made.code, made.stderr).toBe(0);
  for (let count = 1; count <= 11; count++) {
    shop.commit({ "prompt.js": prompt(count) });
    if (count === 6) shop.commit({ "tools.js": tools(AFTER) });
  }

  const { code, result } = await shop.json([
    "run",
    "--baseline",
    "baseline",
    "--why",
    "--budget",
    "5",
    "--markdown",
    "summary.md",
  ]);
  expect(code).toBe(5);
  expect(DIALECT_NAMES.map((dialect) => result.causes.filter(({ suite }) => suite === dialect))).toMatchObject(
    DIALECT_NAMES.map(() => [
      {
        ...{ kind: "tool-description", name: "refund", before: BEFORE, after: AFTER, file: "tools.js", line: 4 },
        evidence: { bad: { passed: 0 } },
      },
    ]),
  );
  for (const { evidence } of result.causes) {
    expect(evidence.good.passed).toBe(evidence.good.scored);
    expect(evidence.eValue).toBeGreaterThanOrEqual(50);
  }
  for (const { baseline } of result.runs)
    expect(baseline.explanation.edits.map(({ after }) => after).sort()).toEqual([AFTER, ...HARMLESS].sort());
  // With all undone, each request was the baseline's own again, so that its stored reply answered it.
  for (const search of result.searches)
    expect(search).toMatchObject({ candidates: 12, replay: { passed: 12, differ: [] } });
  expect(shop.read("summary.md").match(/Cause found[^#]*tools\.js:.4[^#]*Only managers/g)).toHaveLength(
    DIALECT_NAMES.length,
  );
  expect(shop.git("status", "--porcelain")).toBe("?? summary.md");
});
