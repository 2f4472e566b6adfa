/** A canary's checks, as the terminal, the console and notifications tell them. */
import { describeFault } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import { dayWords } from "../../base/time.js";
import { isRenamed } from "./evaluate.js";
import type { CanaryCheck } from "./history.js";

function pWords(p: number): string {
  return p < 1e-9 ? "p < 1e-9" : `p = ${p < 0.001 ? p.toExponential(0) : Number(p.toPrecision(2))}`;
}

export function checkWords({ outcome, test, fault, reported = [] }: CanaryCheck): string {
  if (fault) return describeFault(fault);
  if (!test) return `took a reference${reported.length > 0 ? ` of ${reported.join(", ")}` : ""}`;
  if (outcome === "unchanged") return `answers as in its reference (${pWords(test.p)})`;
  const { differing, prompts, p, falseAlarmRate } = test;
  const which = differing.length > 0 ? ` to ${differing.length} of ${plural(prompts, "prompt")}` : "";
  const answers = p <= falseAlarmRate ? [`its answers${which} differ (${pWords(p)})`] : [];
  const renamed = isRenamed(test.reported, reported);
  const name = renamed ? [`the provider reports ${reported.join(", ")} (was ${test.reported.join(", ")})`] : [];
  return [...answers, ...name].join(", and ");
}

export function changeWords(check: CanaryCheck): string {
  return `the model behind ${check.model} changed on ${dayWords(check.at)}: ${checkWords(check)}`;
}
