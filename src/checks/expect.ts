/** A case's `expect`, as one check whose reason names every broken expectation. */
import type { Json } from "../base/json.js";
import { messageOf } from "../base/text.js";
import type { ExpectSpec } from "../suite/manifest.js";
import type { CheckOutcome } from "../suite/types.js";
import { describeGap, gapIn } from "../trace/gaps.js";
import { answerOf, describeMishap, isEmpty } from "./answer.js";
import { stepsOfTurn, viewOf, whyNotWhole } from "./context.js";
import { brokenText } from "./expect-text.js";
import { brokenSkills, brokenTools, checkInvariants } from "./expect-tools.js";
import { brokenJson, brokenNumber, brokenSchema } from "./expect-value.js";
import { type Findings, quote } from "./findings.js";
import { isWithin } from "./numbers.js";
import { type AnySchema, resolve } from "./schema.js";
import type { Grading, Performance } from "./types.js";
import { Undecided } from "./undecided.js";

export async function checkExpect(
  expect: ExpectSpec,
  grading: Grading,
  performance: Performance,
): Promise<CheckOutcome> {
  const answer = answerOf(performance);
  const findings: Findings = { broken: [], undecided: [] };
  const { broken, undecided } = findings;
  await checkAnswer(expect, answer, grading, findings);
  if (broken.length > 0 && !isEmpty(answer)) broken.push(`the answer was ${quote(answer, grading, 200)}`);
  if (expect.tools || expect.skills) await checkTrace(expect, performance, grading, findings);
  checkLimits(expect, performance, findings);

  if (broken.length > 0) {
    const mishap = describeMishap(performance, grading);
    return { passed: false, reason: (mishap ? [mishap, ...broken] : broken).join("; ") };
  }
  if (undecided.length > 0) throw new Undecided(undecided.join("; "));
  return true;
}

async function checkAnswer(expect: ExpectSpec, answer: Json, grading: Grading, findings: Findings): Promise<void> {
  const { number, json, schema } = expect;
  const found: (string | undefined)[] = brokenText(expect, answer, grading);
  if (number) found.push(brokenNumber(number, answer, grading));
  if (json !== undefined) found.push(brokenJson(json, answer, grading));
  try {
    if (schema) found.push(await brokenSchema(resolve(schema, grading) as AnySchema, answer, grading));
  } catch (thrown) {
    (Undecided.is(thrown) ? findings.undecided : found).push(`schema: ${messageOf(thrown)}`);
  }
  findings.broken.push(...found.filter((text) => text !== undefined));
}

async function checkTrace(
  { tools = {}, skills = {} }: ExpectSpec,
  { trace, turns }: Performance,
  grading: Grading,
  findings: Findings,
): Promise<void> {
  const view = viewOf(!trace ? [] : tools.turns === "all" ? trace.steps : stepsOfTurn(trace, turns.length));
  const brokenBy = (toolRules: typeof tools, skillRules: typeof skills): string[] => [
    ...brokenTools(toolRules, view.toolCalls, grading),
    ...brokenSkills(skillRules, view.skills),
  ];
  const broken = brokenBy(tools, skills);
  const notWhole = whyNotWhole(trace);
  if (notWhole === undefined) findings.broken.push(...broken);
  else {
    // A partial trace proves that a call was made, and never that one was not.
    findings.broken.push(...brokenBy({ forbidden: tools.forbidden }, { forbidden: skills.forbidden }));
    const prohibits = tools.forbidden?.length || skills.forbidden?.length || tools.invariants;
    if (!trace || prohibits || broken.length > 0)
      findings.undecided.push(`tools and skills cannot be checked, as ${notWhole}`);
  }
  if (tools.invariants) await checkInvariants(tools.invariants, view.toolCalls, grading, findings);
}

function checkLimits(
  { maxUsd, maxSeconds }: ExpectSpec,
  { usd, seconds, trace }: Performance,
  findings: Findings,
): void {
  if (maxSeconds !== undefined && seconds > maxSeconds) {
    findings.broken.push(`took ${roundedAbove(seconds, maxSeconds)} s, over maxSeconds ${maxSeconds}`);
  }
  if (maxUsd === undefined) return;
  const gap = gapIn(trace, "model-calls");
  if (gap) {
    findings.undecided.push(`maxUsd cannot be checked, as ${describeGap(gap)}`);
  } else if (usd === null) {
    findings.undecided.push(
      "maxUsd cannot be checked, as the cost is unknown. Send the agent's model calls through the gateway, " +
        "and add any model without a price to `prices`.",
    );
  } else if (usd > maxUsd && !isWithin(usd, maxUsd, 0)) {
    findings.broken.push(`cost $${roundedAbove(usd, maxUsd)}, over maxUsd ${maxUsd}`);
  }
}

/** Short, unless that would hide that the value is over its limit. */
function roundedAbove(value: number, limit: number): number {
  const rounded = Number(value.toPrecision(3));
  return rounded > limit ? rounded : value;
}
