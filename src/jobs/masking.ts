import { maskFields, maskTrace } from "../artifact/index.js";
import type { Masker } from "../base/mask.js";
import type { JobContent } from "./job.js";
import { SPAN_CONTENT, type StoredSpans } from "./otlp/span.js";

const JOB_CONTENT = ["input", "output", "error", "feedback", "context", "history"];

/** Applies `change` to all that the agent or the user said. Ids, hashes and figures stay. */
export function changeContent(content: JobContent | StoredSpans, change: Pick<Masker, "value">): object {
  if ("spans" in content)
    return { ...content, spans: content.spans.map((span) => maskFields(span, change, SPAN_CONTENT)) };
  return { ...maskFields(content, change, JOB_CONTENT), trace: maskTrace(content.trace, change) };
}

/** The content's JSON, as it may be stored or sent. */
export function maskedContent(content: JobContent | StoredSpans, masker: Masker): string {
  return masker.json(content, (own) => changeContent(content, own));
}
