/** Plays a trace's spans to the recorder, so that an imported trace is the same as an observed one. */
import type { Json } from "../../base/json.js";
import { skillOf } from "../../trace/frameworks.js";
import { spendOf, TraceRecorder } from "../../trace/recorder.js";
import type { Trace } from "../../trace/types.js";
import { isCall, isCode, nearest, type SpanNode } from "./tree.js";

const UNKNOWN = "unknown";

export function traceOf(nodes: SpanNode[], startedAt: number, hash?: () => string): Trace | null {
  let now = startedAt;
  const recorder = new TraceRecorder(() => Math.round((now - startedAt) * 100) / 100, hash);
  const shown = shownByModels(nodes);
  const open = new Set<SpanNode>();
  const close = (node: SpanNode): void => {
    now = node.end;
    const result = node.output ?? shown.results.get(node.callId);
    recorder.endSpan(node.id, node.error === undefined ? { result } : { error: node.error });
    open.delete(node);
  };

  const { begins, lasts } = timesOf(nodes);
  const steps = nodes.filter((node) => isCall(node) || isCode(node) || node.remote);
  for (const node of steps.sort((a, b) => (begins.get(a) as number) - (begins.get(b) as number))) {
    for (const running of open) if ((lasts.get(running) as number) < (begins.get(node) as number)) close(running);
    const inside = nearest(node.above, isCode)?.id;
    const { id, provider = UNKNOWN, usage = null, usd = null, error, requestedModel = node.model ?? UNKNOWN } = node;
    now = node.start;
    if (isCode(node)) {
      const args = node.input ?? shown.args.get(node.callId) ?? null;
      recorder.beginSpan({ id, inside, kind: node.kind, name: node.name ?? UNKNOWN, args });
      open.add(node);
    } else if (node.kind === "model") {
      const request = { model: requestedModel, stream: false, tools: [], messages: node.messages ?? [] };
      const exchange = recorder.beginModelCall(provider, request, inside);
      // At once, since some frameworks run the tools that a reply asks for inside its span.
      now = node.end;
      const { replyId, model, finish } = node;
      const { text = "", reasoning, toolCalls = [] } = node.reply ?? {};
      const failure = error === undefined ? undefined : { kind: "request" as const, message: error };
      recorder.endModelCall(
        exchange,
        { id: replyId, model, text, reasoning, toolCalls, finish, usage, error: failure },
        usd,
      );
    } else {
      const { end } = recorder.beginRequest(provider, node.name ?? "agent", node.input ?? null, inside);
      now = node.end;
      end({ ...spendOf(usage, usd), model: node.model ?? node.requestedModel, error });
    }
  }
  for (const running of open) close(running);
  for (const step of recorder.steps()) if (step.kind === "tool") step.skill ??= skillOf(step.name, step.args);
  return steps.length > 0 ? { steps: recorder.steps() } : null;
}

/** Clocks are coarse, and differ between services. A span begins no earlier than its parent, and lasts while its children do. */
function timesOf(nodes: SpanNode[]): Record<"begins" | "lasts", Map<SpanNode | undefined, number>> {
  const begins = new Map<SpanNode | undefined, number>();
  const lasts = new Map<SpanNode | undefined, number>();
  for (const node of nodes) begins.set(node, Math.max(node.start, begins.get(node.above) ?? 0));
  for (const node of nodes.toReversed()) {
    const last = Math.max(node.end, begins.get(node) as number, lasts.get(node) ?? 0);
    lasts.set(node, last).set(node.above, Math.max(last, lasts.get(node.above) ?? 0));
  }
  return { begins, lasts };
}

/** By a call's id, for the spans of tools that leave their content out. */
function shownByModels(nodes: SpanNode[]): Record<"args" | "results", Map<string | undefined, Json>> {
  const shown = { args: new Map<string | undefined, Json>(), results: new Map<string | undefined, Json>() };
  for (const { reply, messages = [] } of nodes) {
    for (const { id, args } of reply?.toolCalls ?? []) if (id) shown.args.set(id, args);
    for (const message of messages)
      if (message.role === "tool" && message.callId) shown.results.set(message.callId, message.text);
  }
  return shown;
}
