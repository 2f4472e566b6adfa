/** The job that a trace's spans show so far. Their order of arrival makes no difference. */
import { hashOf } from "../../base/hash.js";
import { type JobNames, joinLabels, namesOf } from "../identity.js";
import { type Job, OPEN_LABELS } from "../job.js";
import { lastAsked } from "../messages.js";
import { totalsOf, UNKNOWN_TOTALS } from "../totals.js";
import type { Span } from "./span.js";
import { traceOf } from "./steps.js";
import { isCall, isCode, isLoggedCall, nearest, pathTo, type SpanNode, treeOf } from "./tree.js";

export function jobIdOf(traceId: string): string {
  return hashOf(traceId);
}

/** Other traces, such as those of health checks, are no jobs. */
export function showsAgent(spans: Span[]): boolean {
  return spans.some(
    (span) => span.kind === "model" || span.kind === "tool" || span.kind === "agent" || isLoggedCall(span),
  );
}

/** The outermost span that says a thing decides it. */
export function namesIn(spans: Span[]): JobNames {
  // The agent's own service comes before that of a proxy in front of it.
  const agentsFirst = [...spans.filter(({ kind }) => kind && kind !== "event"), ...spans];
  const usual = (key: keyof JobNames | "service"): string | undefined =>
    agentsFirst.find(({ names }) => names?.[key])?.names?.[key];
  const name = (key: keyof JobNames): string | undefined =>
    spans.find(({ told }) => told?.[key])?.told?.[key] ?? usual(key);
  return {
    agent: name("agent") ?? usual("service"),
    version: name("version"),
    tenant: name("tenant"),
    thread: name("thread"),
    subject: name("subject"),
  };
}

/** Everyone else whom a span names, as when one trace serves a batch of people. */
export function otherSubjectsIn(spans: Span[], first: string | null | undefined): string[] | undefined {
  let others: Set<string> | undefined;
  for (const span of spans)
    for (const subject of subjectsOfSpan(span))
      if (subject !== first) others = (others ?? new Set<string>()).add(subject);
  return others && [...others];
}

export function subjectsOfSpan({ told, names, otherSubjects = [] }: Span): string[] {
  return [told?.subject, names?.subject, ...otherSubjects].filter((subject) => subject !== undefined);
}

/** For a job whose steps are counted and not kept. */
export const UNHASHED = (): string => "";

export function jobOf(traceId: string, spans: Span[], hash?: typeof UNHASHED): Job {
  const nodes = treeOf(spans);
  const startedAt = Math.floor(nodes.reduce((first, { start }) => Math.min(first, start), Infinity));
  const endedAt = nodes.reduce((last, { end }) => Math.max(last, end), 0);
  const outermost = nodes.filter((node) => node.kind && !nearest(node.above, (above) => above.kind && !isCall(above)));
  const { asks, continues } = loneCall(nodes);
  const ended = !asks && hasEnded(nodes, outermost);
  const error = ended ? (outermost.at(-1)?.error ?? pathTo(outermost[0])[0]?.error) : undefined;
  const trace = traceOf(nodes, startedAt, hash);
  const partial = asks || continues || undefined;
  const totals = partial ? UNKNOWN_TOTALS : totalsOf(trace);
  // With neither a reply's content nor a tool's span, nothing shows which tools ran.
  const isBlind =
    totals.toolCalls === 0 &&
    nodes.some(({ kind, reply, finish, error }) => kind === "model" && !reply && !error && finish !== "stop");
  const { agent, version, tenant, thread, subject } = namesOf(
    namesIn([...nodes, ...spans.filter(({ kind }) => kind === "event")]),
  );
  const { usd, inputTokens, cachedTokens, outputTokens, modelCalls, toolCalls } = totals;
  const { input, output, history } = wordsOf(nodes, outermost, ended && error === undefined);
  // Spelt out, since spreading is slow, and an import does this for every job.
  return {
    id: jobIdOf(traceId),
    agent,
    version,
    tenant,
    thread,
    subject,
    labels: spans.reduce<Job["labels"]>((all, { labels }) => (labels ? joinLabels(all, labels) : all), OPEN_LABELS),
    status: ended ? (error === undefined ? "completed" : "failed") : "incomplete",
    source: "otlp",
    flow: false,
    startedAt,
    seconds: ended ? Math.round(endedAt - startedAt) / 1000 : null,
    usd,
    inputTokens,
    cachedTokens,
    outputTokens,
    modelCalls,
    toolCalls: isBlind ? null : toolCalls,
    input,
    output,
    history,
    error,
    context: pathTo(outermost[0]).find(({ context }) => context)?.context ?? {},
    trace,
    traceId,
    otherSubjects: otherSubjectsIn(spans, subject),
    partial,
  };
}

/** Without a span around an agent's loop, each model call is a trace. One that asks for tools or has their results is a part. */
function loneCall(nodes: SpanNode[]): { asks?: boolean; continues?: boolean } {
  const [top] = nodes;
  if (top?.kind !== "model" || top.parent !== undefined || nodes.some(isCode)) return {};
  const asks = top.finish === "tool-calls" || top.reply?.toolCalls.some(({ hosted }) => !hosted);
  return { asks: asks && top.error === undefined, continues: top.messages?.at(-1)?.role === "tool" };
}

/** A span is exported when it ends. The root itself may never come, as when the caller's service exports elsewhere. */
function hasEnded(nodes: SpanNode[], outermost: SpanNode[]): boolean {
  if (nodes.some((node) => node.parent === undefined)) return true;
  const [top, another] = new Set(outermost.map((node) => pathTo(node)[0]));
  // A call with nothing above it is a part of something that goes on.
  return top !== undefined && !another && top.kind !== "tool" && !isCall(top);
}

/** What the agent's own span says, or else what its model was asked first and said last. */
function wordsOf(
  nodes: SpanNode[],
  outermost: SpanNode[],
  answered: boolean,
): Pick<Job, "input" | "output" | "history"> {
  const calls = nodes.filter((node) => node.kind === "model" && !nearest(node, isCode));
  const [first = outermost[0], last = outermost.at(-1)] = [calls[0], calls.toSorted((a, b) => a.end - b.end).at(-1)];
  const around = (node: SpanNode | undefined): SpanNode[] =>
    pathTo(node).filter(({ kind }) => kind === "agent" || kind === "chain");
  const asked = lastAsked([...around(first), first].find((node) => node?.messages)?.messages ?? []);
  const said = [...around(last), last].find(
    (node) => node && !isCode(node) && (node.output ?? node.reply) !== undefined,
  );
  return {
    input: around(first).find(({ input }) => input !== undefined)?.input ?? asked.input,
    output: answered ? (said?.output ?? said?.reply?.text) : undefined,
    history: asked.history,
  };
}
