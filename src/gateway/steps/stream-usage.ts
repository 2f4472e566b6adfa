import { isObject, parseJson } from "../../base/json.js";
import { DIALECTS } from "../../wire/index.js";
import { type GatewayStep, readBody, withJson } from "../call.js";
import type { GatewayResponse } from "../messages.js";

/**
 * A Chat Completions stream reports no usage unless asked. This asks on the agent's behalf, above `capture`,
 * and takes the extra event out again: a client that reads `choices[0]` would break on it.
 */
export function streamUsage(): GatewayStep {
  const refusing = new Set<string>();
  return async (call, next) => {
    const { conversation, json, upstream } = call;
    const body = json && conversation?.request.stream && DIALECTS[conversation.dialect].askForStreamUsage?.(json);
    if (!body || refusing.has(upstream.name)) return next(call);

    const asking = withJson(call, body);
    const answer = await next({ ...asking, unasked: { call, onRefused: () => refusing.add(upstream.name) } });
    return answer.status === 200 && !refusing.has(upstream.name)
      ? { ...answer, body: withoutUsageEvent(answer.body) }
      : answer;
  };
}

/** Below `capture`, so that the refusal of a field which the agent never sent stays out of its trace. */
export const streamUsageFallback: GatewayStep = async (call, next) => {
  const answer = await next(call);
  if (!call.unasked || (answer.status !== 400 && answer.status !== 422)) return answer;
  const body = await readBody(answer.body);
  if (!body.includes("stream_options")) return { ...answer, body: [body] };
  call.unasked.onRefused();
  return next(call.unasked.call);
};

async function* withoutUsageEvent(body: GatewayResponse["body"]): AsyncIterable<Uint8Array> {
  let partial = "";
  for await (const piece of body) {
    // Latin-1 keeps every byte, also of a character that is split between pieces.
    const text = Buffer.from(piece).toString("latin1");
    partial += text;
    if (!text.includes("\n")) continue;
    const events = partial.split(/(?<=\n\r?\n)/);
    partial = /\n\r?\n$/.test(events.at(-1) ?? "") ? "" : (events.pop() ?? "");
    const kept = events.filter((event) => !isUsageEvent(event)).join("");
    if (kept !== "") yield Buffer.from(kept, "latin1");
  }
  if (partial !== "") yield Buffer.from(partial, "latin1");
}

function isUsageEvent(event: string): boolean {
  if (!/"choices":\s*\[\s*\]/.test(event)) return false;
  const data = parseJson(event.slice(event.indexOf("{")));
  return isObject(data) && isObject(data.usage) && !data.error;
}
