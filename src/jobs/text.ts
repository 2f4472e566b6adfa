/** A job's facts, as the terminal and the console write them. */
import { asText } from "../base/json.js";
import { formatCount, plural } from "../base/text.js";
import { type JobContent, type JobHead, restrictionOf } from "./job.js";

const SOURCES = { record: "record()", otlp: "OpenTelemetry", transcript: "a transcript or a log" };

export function callWords({ modelCalls, toolCalls }: JobHead): string {
  const count = (calls: number | null, noun: string): string =>
    calls === null ? `${noun}s unknown` : plural(calls, noun);
  return `${count(modelCalls, "model call")} · ${count(toolCalls, "tool call")}`;
}

/** A search by words has no total. */
export function pageWords(shown: number, total: number | undefined): string {
  return total === undefined ? `${plural(shown, "job")} shown` : `${formatCount(shown)} of ${plural(total, "job")}`;
}

export function whyPartial({ source }: Pick<JobHead, "source">): string {
  return source === "otlp"
    ? "Each model call came as a trace of its own: put one span around the agent's turn."
    : "A call did not show which job made it, or could not be read.";
}

/** Its rating, and what the user gave for it. `undefined` without feedback. */
export function feedbackWords({
  rating,
  feedback,
}: Pick<JobHead, "rating"> & Pick<JobContent, "feedback">): string | undefined {
  if (!feedback) return undefined;
  const given = feedback.value === undefined || feedback.value === rating ? "" : ` (${asText(feedback.value)})`;
  return `${rating ?? "no rating"}${given}${feedback.comment === undefined ? "" : `: ${feedback.comment}`}`;
}

/** The facts that a job has. */
export function factsOf(
  job: JobHead & Pick<JobContent, "traceId" | "otherSubjects" | "partial">,
): [label: string, value: string][] {
  const restriction = restrictionOf(job);
  const facts: [string, string | null | undefined][] = [
    ["Agent", job.flow ? `${job.agent} (a flow)` : job.agent],
    ["Version", job.version],
    ["Tenant", job.tenant],
    ["Thread", job.thread],
    ["Subject", job.subject],
    ["Also about", job.otherSubjects?.join(", ")],
    ["Labels", restriction && `It ${restriction}`],
    ["From", SOURCES[job.source]],
    ["Trace id", job.traceId],
    ["Trace", job.partial ? `Partial, so the totals are unknown. ${whyPartial(job)}` : undefined],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}
