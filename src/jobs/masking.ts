import { stringifyJson } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import { maskFields, maskTrace } from "../run/masking.js";
import type { JobContent } from "./job.js";
import { withoutKeys } from "./keys.js";
import { SPAN_CONTENT, type StoredSpans } from "./otlp/span.js";

const JOB_CONTENT = ["input", "output", "error", "context", "history"];

/** Applies `change` to all that the agent or the user said. Ids, hashes and figures stay. */
export function changeContent(content: JobContent | StoredSpans, change: Pick<Masker, "value">): object {
  if ("spans" in content)
    return { ...content, spans: content.spans.map((span) => maskFields(span, change, SPAN_CONTENT)) };
  return { ...maskFields(content, change, JOB_CONTENT), trace: maskTrace(content.trace, change) };
}

/** Its JSON, as it may be stored or sent. */
export function maskedContent(content: JobContent | StoredSpans, masker: Masker): string {
  const json = stringifyJson(content);
  return withoutKeys(masker.mayApplyTo(json) ? stringifyJson(changeContent(content, masker)) : json);
}
