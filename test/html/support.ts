import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Attempt, CaseResult, RunHead } from "../../src/artifact/format.js";
import { writeArtifact } from "../../src/artifact/write.js";
import { reliability } from "../../src/stats/reliability.js";
import type { Step } from "../../src/trace/types.js";
import { model, project } from "../support/project.js";

export const urlOf = (dir: string, file: string) => pathToFileURL(join(dir, file)).href;

const SUITE = `
import { readFileSync } from "node:fs";
import { defineSuite, traced } from "stillpass";

const tool = (name, args) => traced(name, () => ({ ok: true }))(args);
async function agent(order, { repeat }) {
  const rules = readFileSync("rules.txt", "utf8");
  await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
    method: "POST",
    headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
    body: JSON.stringify({ model: "gpt-4o-mini", messages: [{ role: "system", content: rules }, { role: "user", content: order }] }),
  });
  tool("get_order", { order });
  const slips = order === "moody" ? repeat === 2 : order !== "cheap" && !rules.includes("Escalate");
  tool(slips ? "refund" : "escalate", { order });
  return slips ? "Refunded " + order : "A colleague takes " + order;
}
export default defineSuite({
  name: "shop",
  agent,
  cases: ["cheap", "chair", "lamp", "moody"].map((name) => ({ name, input: name, expect: { tools: { forbidden: ["refund"] } } })),
});
`;

/** A project with a baseline in base.json, whose agent has since lost a line of its instructions. */
export async function brokenShop() {
  const provider = await model(() => "Let me look.");
  const shop = project({ "shop.eval.ts": SUITE, "rules.txt": "Be brief.\nEscalate dear orders." }, provider.env);
  await shop.run(["--report", "base.json"]);
  shop.write({ "rules.txt": "Be brief.\nPlease the customer." });
  return shop;
}

export const GATE = ["--baseline", "base.json", "--rule", "strict"];

let ids = 0;
const base = () => ({ id: `s${++ids}`, parent: null, turn: 1, startMs: 0, endMs: 10, inputHash: "h" });

export const said = (text: string, more = {}): Step => ({
  kind: "model",
  ...base(),
  ...{ provider: "openai", model: "m", requestedModel: "m", inputTokens: 10, cachedTokens: 0, outputTokens: 2 },
  ...{ usd: 0.01, messages: [], text, ...more },
});

export const called = (name: string, args = {}, more = {}): Step => ({
  kind: "tool",
  ...base(),
  ...{ name, args, status: "succeeded", result: "ok", ...more },
});

export function attempt(status: Attempt["status"], steps: Step[] | null, more: Partial<Attempt> = {}): Attempt {
  const checks = [{ name: "right", status, reason: more.reason }];
  return {
    id: "a",
    repeat: 1,
    status,
    output: "done",
    usd: 0.01,
    seconds: 1,
    checks,
    trace: steps && { steps },
    ...more,
  };
}

export function testCase(name: string, attempts: Attempt[], more: Partial<CaseResult> = {}): CaseResult {
  const count = (...statuses: string[]) => attempts.filter(({ status }) => statuses.includes(status)).length;
  return {
    ...{ name, inputHash: "i", gradingHash: "g", passed: count("passed"), scored: count("passed", "failed") },
    ...{ input: "hello", attempts: attempts.map((one, at) => ({ ...one, repeat: at + 1 })), ...more },
  };
}

/** Writes an artifact that holds these cases. */
export function storeRun(path: string, cases: CaseResult[], more: Partial<RunHead> = {}) {
  const all = cases.flatMap(({ attempts }) => attempts);
  const count = (status: string) => all.filter((one) => one.status === status).length;
  const repeats = cases[0].attempts.length;
  const head: RunHead = {
    ...{ kind: "stillpass.run", version: 1, id: "r1", suite: "s", file: "s.eval.ts", repeats, status: "complete" },
    ...{ startedAt: "2026-01-01T00:00:00.000Z", endedAt: "2026-01-01T00:01:00.000Z", stillpassVersion: "0.1.0" },
    ...{ configHash: "c", models: ["m"], checks: [], cascade: "run-all" },
    regression: { maxDropPoints: 5, confidence: 0.95, maxCostRise: 0.25, maxLatencyRise: 0.5, maxConsistencyDrop: 0.1 },
    summary: {
      ...{ cases: cases.length, attempts: all.length, passed: count("passed"), unscored: count("error") },
      ...{
        spentUsd: null,
        knownUsd: 0,
        modelCalls: 0,
        toolCalls: 0,
        unobserved: all.filter(({ trace }) => !trace).length,
      },
      ...reliability(cases, repeats),
    },
    ...more,
  };
  const parts = cases.map(({ attempts, ...fields }) => ({
    fields: JSON.stringify(fields),
    attempts: attempts.map((one) => JSON.stringify(one)),
  }));
  return writeArtifact(path, head, parts);
}
