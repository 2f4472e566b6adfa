/** Names the formats that people try to import, and that are not read. */
import { isObject } from "../../base/json.js";
import { clip } from "../../base/text.js";

const BY_START: [RegExp, string][] = [
  [/^(\0...)?\x28\xb5\x2f\xfd/s, "compressed with zstd"],
  [/^PK\W\W/, "a zip archive or a spreadsheet"],
  [/^.{257}ustar/s, "a tar archive"],
  [/^PAR1/, "a Parquet file"],
  [/^SQLite format/, "a SQLite database"],
  [/^(\xff\xfe|\xfe\xff)/, "text in UTF-16, not UTF-8"],
  [/^\s*```/, "inside a Markdown code fence: remove its first and last lines"],
  [/^\s*(\/[/*]|#)/, "not JSON, which has no comments: remove the one at its start"],
  [/^\s*</, "HTML or XML"],
  [
    /^[^\n{[,;\t]*[,;\t][^\n{[]*\n/,
    "a CSV or TSV table, which is read only from a file whose name ends in .csv or .tsv",
  ],
];

/** Each by the keys that its objects have. */
const BY_KEYS: [keys: string, string][] = [
  ["resourceMetrics", "OTLP metrics, not traces"],
  ["trace observations", "a Langfuse export"],
  ["projectId observations", "a Langfuse export"],
  ["traceId parentObservationId", "a Langfuse export"],
  ["run_type", "a LangSmith export"],
  ["traceID spans", "a Jaeger export"],
  ["traceId localEndpoint", "a Zipkin export"],
  ["spanContext attributes", "a dump of the OpenTelemetry JavaScript SDK's span objects"],
  ["traceId instrumentationScope", "a dump of the OpenTelemetry JavaScript SDK's span objects"],
  [
    "context start_time",
    "a dump of the OpenTelemetry Python SDK's span objects, as any-agent or the console exporter writes",
  ],
  ["span_id trace_id", "a flat list of spans without OTLP's envelope"],
  ["spanId traceId", "a flat list of spans without OTLP's envelope"],
  ["log", "an HTTP archive (HAR)"],
  ["mapping", "a ChatGPT data export"],
];

/** `undefined` for what may be JSON. */
export function formatOfBytes(head: Buffer): string | undefined {
  const start = head.toString("latin1");
  if (/^(\xef\xbb\xbf)?\s*([[{]|$)/.test(start)) return undefined;
  return BY_START.find(([pattern]) => pattern.test(start))?.[1] ?? "neither JSON nor protobuf";
}

export function knownFormatOf(value: object): string | undefined {
  return BY_KEYS.find(([keys]) => keys.split(" ").every((key) => key in value))?.[1];
}

export function formatOfValue(value: unknown): string {
  if (!isObject(value)) return "JSON of another kind";
  if (value.kind === "stillpass.run") return "a Stillpass run, which `stillpass show` opens";
  const inner = [value.spans, value.data].map((list) => (Array.isArray(list) ? list[0] : undefined));
  const known = [value, ...inner].filter(isObject).map(knownFormatOf).find(Boolean);
  return (
    known ?? `JSON of another kind, with the keys ${clip(Object.keys(value).slice(0, 6).join(", "), 100) || "(none)"}`
  );
}
