/** A trace's spans as a tree, in which each model call and each tool call stands once. */
import { fill, type Span, spanOf } from "./span.js";

export interface SpanNode extends Span {
  above?: SpanNode;
  below: SpanNode[];
  /** An agent whose calls have no spans, so that its own tokens count. Otherwise they are a sum, and do not. */
  remote?: true;
}

/** Parents first, and siblings by time. Spans whose parent has not arrived have nothing above them. */
export function treeOf(spans: Span[]): SpanNode[] {
  const nodes = new Map(spans.map((span): [string, SpanNode] => [span.id, nodeOf(span)]));
  const byTime = [...nodes.values()].sort((a, b) => a.start - b.start || a.end - b.end);
  // The event that has all of a call's details may be sent in place of its span.
  if (!byTime.some(({ kind }) => kind === "model"))
    for (const node of byTime) if (isLoggedCall(node)) node.kind = "model";
  const events = new Map<SpanNode, SpanNode[]>();
  const ordered: SpanNode[] = [];
  for (const node of byTime) {
    const parent = nodes.get(node.parent ?? "");
    if (node.kind === "event") {
      if (parent) events.set(parent, [...(events.get(parent) ?? []), node]);
    } else if (parent && parent.kind !== "event" && !isWithin(parent, node)) {
      node.above = parent;
      parent.below.push(node);
    }
  }
  const visit = (node: SpanNode): void => {
    ordered.push(node);
    node.below.forEach(visit);
  };
  for (const node of byTime) if (!node.above && node.kind !== "event") visit(node);

  for (const [node, logged] of events) {
    const messages = logged.flatMap((event) => event.messages ?? []);
    fill(node, { messages: messages.length > 0 ? messages : undefined });
    for (const { reply, finish, usage, usd, model, error } of logged) {
      if (!node.usage && usage && node.kind === "model") Object.assign(node, { usage, usd: node.usd ?? usd });
      // An exception on a span that ended well was handled.
      if (node.error !== undefined && error !== undefined) node.error = error;
      fill(node, { reply, finish, model });
    }
  }
  // From the inside out, so that a call takes what it lacks from the nearest span that has it.
  for (const node of ordered.toReversed()) {
    if (node.kind === "agent" && node.usage && !holdsCall(node) && !ordered.some((call) => isStrayIn(node, call)))
      node.remote = true;
    unwrap(node);
  }
  dropDuplicates(ordered);
  return ordered;
}

function nodeOf(span: Span): SpanNode {
  const node = spanOf(span, span) as SpanNode;
  node.above = undefined;
  node.below = [];
  return node;
}

/** From the top down to the node. */
export function pathTo(node: SpanNode | undefined): SpanNode[] {
  const path: SpanNode[] = [];
  for (let at = node; at; at = at.above) path.push(at);
  return path.reverse();
}

export function nearest(from: SpanNode | undefined, fits: (node: SpanNode) => unknown): SpanNode | undefined {
  for (let at = from; at; at = at.above) if (fits(at)) return at;
  return undefined;
}

const isWithin = (inner: SpanNode, outer: SpanNode): boolean => nearest(inner, (node) => node === outer) !== undefined;

export const isLoggedCall = ({ kind, requestedModel }: Span): boolean =>
  kind === "event" && requestedModel !== undefined;

export const isCode = (node: SpanNode): node is SpanNode & { kind: "tool" | "retrieval" | "guardrail" } =>
  node.kind === "tool" || node.kind === "retrieval" || node.kind === "guardrail";

export const isCall = ({ kind }: SpanNode): boolean => kind === "model" || kind === "request";

/** The first spans of any kind on each way down. */
function nextBelow(node: SpanNode): SpanNode[] {
  return node.below.flatMap((child) => (child.kind ? child : nextBelow(child)));
}

function holdsCall(node: SpanNode): boolean {
  return node.below.some((child) => isCall(child) || child.remote || holdsCall(child));
}

/** A call whose way up is broken, by a span that was lost or is still to come, may well be this agent's. */
function isStrayIn(agent: SpanNode, call: SpanNode): boolean {
  return isCall(call) && call.start >= agent.start && call.start <= agent.end && pathTo(call)[0] !== pathTo(agent)[0];
}

/** A framework, its client and a proxy may each put a span around one call. The innermost stands for it. */
function unwrap(node: SpanNode): void {
  if (node.kind !== "tool" && !isCall(node)) return;
  const inner = nextBelow(node).filter(({ kind, name }) => kind === node.kind && (isCall(node) || name === node.name));
  const last = inner.at(-1);
  if (!last) return;
  const { usage, usd, error, ...shared } = node;
  // Of several tries, the last gave the answer.
  fill<SpanNode>(last, shared);
  if (!inner.some((call) => call.usage)) Object.assign(last, { usage, usd });
  if (!last.reply && !last.usage) last.error ??= error;
  node.kind = undefined;
}

/** Two instrumentations that do not know of each other put their spans side by side. */
function dropDuplicates(nodes: SpanNode[]): void {
  const byReply = new Map<string, SpanNode>();
  for (const node of nodes) {
    if (node.kind !== "model" || node.replyId === undefined) continue;
    const duplicate = byReply.get(node.replyId);
    // Some local servers give every reply one id.
    const same =
      duplicate &&
      node.start < duplicate.end &&
      duplicate.start < node.end &&
      duplicate.reply?.text === node.reply?.text;
    if (!same) byReply.set(node.replyId, node);
    else {
      fill<SpanNode>(duplicate, { usage: node.usage, usd: node.usd, messages: node.messages });
      node.kind = undefined;
    }
  }
}
