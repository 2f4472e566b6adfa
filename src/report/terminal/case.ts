/** One case in full: each attempt's answer, checks and trace. */

import type { Attempt, CaseResult } from "../../artifact/format.js";
import { asText, stringifyJson } from "../../base/json.js";
import { clip, formatCount, formatSeconds } from "../../base/text.js";
import { describeGap } from "../../trace/gaps.js";
import type { Step, Trace } from "../../trace/types.js";
import { costWords } from "../text/figures.js";
import { mark } from "./run.js";
import { type Ink, indented, oneLine } from "./styles.js";

const LONGEST_VALUE = 2000;

export function field(label: string, value: unknown): string[] {
  return value === undefined ? [] : indented(`${label}: ${clip(asText(value), LONGEST_VALUE)}`, "  ");
}

export function caseLines(result: CaseResult, ink: Ink): string[] {
  return [
    `${ink("bold", oneLine(result.name, 200))} · ${result.passed} of ${result.scored} passed`,
    ...(["input", "turns", "history", "context", "reference", "expect"] as const).flatMap((key) =>
      field(key, result[key]),
    ),
    ...result.attempts.flatMap((attempt) => ["", ...attemptLines(attempt, ink), ...field("output", attempt.output)]),
  ];
}

function attemptLines(attempt: Attempt, ink: Ink): string[] {
  const { repeat, status, seconds, usd, reason, stack, checks, trace, followUp } = attempt;
  const facts = [`#${repeat} ${status}`, formatSeconds(seconds), costWords(usd), ...(followUp ? ["follow-up"] : [])];
  return [
    `${mark(attempt, ink)} ${facts.join(" · ")}`,
    ...traceLines(trace, ink),
    ...checks.flatMap((check) =>
      indented(`check ${check.name}: ${check.status}${check.reason ? `: ${check.reason}` : ""}`, "  "),
    ),
    ...(reason && checks.length === 0 ? indented(reason, "  ") : []),
    ...(stack ? indented(stack, "    ").map((line) => ink("dim", line)) : []),
  ];
}

export function traceLines(trace: Trace | null, ink: Ink): string[] {
  if (!trace) return [ink("dim", "  trace unknown")];
  const depths = new Map<string | null, number>();
  const lines = trace.steps.map((step) => {
    const depth = (depths.get(step.parent) ?? 0) + 1;
    depths.set(step.id, depth);
    return "  ".repeat(depth) + stepLine(step, ink) + (step.error ? ink("red", ` ✗ ${oneLine(step.error, 200)}`) : "");
  });
  return [...lines, ...(trace.gaps ?? []).flatMap((gap) => indented(describeGap(gap), "  "))];
}

function stepLine(step: Step, ink: Ink): string {
  const kind = ink("dim", step.kind.padEnd(5));
  if (step.kind === "model" || step.kind === "request") {
    const { inputTokens, outputTokens } = step;
    const tokens =
      inputTokens === null || outputTokens === null
        ? ""
        : ` · ${formatCount(inputTokens)} → ${formatCount(outputTokens)} tokens`;
    const said = step.kind === "model" && step.text ? ` · ${oneLine(stringifyJson(step.text), 120)}` : "";
    return `${kind} ${oneLine(step.kind === "model" ? step.model : step.name, 80)}${tokens}${said}`;
  }
  const ended = step.result === undefined ? ` (${step.status})` : ` → ${oneLine(asText(step.result), 120)}`;
  const unrun = step.stubbed ? " [stubbed]" : step.kind === "tool" && step.withheld ? " [withheld]" : "";
  return `${kind} ${oneLine(step.name, 80)}${unrun && ink("yellow", unrun)} ${oneLine(stringifyJson(step.args), 160)}${step.error ? "" : ended}`;
}
