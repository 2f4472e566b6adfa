import { type GatewayStep, refusal } from "../call.js";
import type { Shelf } from "../cassette/shelf.js";
import { cassetteMiss } from "../session.js";

/** Records what the provider answers, or answers in its place. In a replay no call goes further than this. */
export function cassette(shelf: Shelf): GatewayStep {
  return async (call, next) => {
    const tape = call.session.tape ?? shelf.outside;
    const probe = call.method === "HEAD" || call.method === "OPTIONS";
    if ("take" in tape) return probe ? next(call) : tape.take(call, next(call));
    if (probe) return { status: 200, headers: {}, body: [] };
    const played = tape.play(call);
    if (!("miss" in played)) return played;
    call.session.trouble ??= cassetteMiss(played.miss);
    return refusal(call, `cassette miss: ${played.miss}`);
  };
}
