import { type GatewayStep, refusal } from "../call.js";
import type { Shelf } from "../cassette/store.js";
import { cassetteMiss } from "../session.js";

/**
 * Records what the provider answers, or answers in its place. In a replay no call goes further than this.
 * Under chaos, an answer that was cut short on purpose is asked for again.
 */
export function cassette(shelf: Shelf, underChaos: boolean): GatewayStep {
  return async (call, next) => {
    if (call.method === "HEAD" || call.method === "OPTIONS")
      return shelf.mode === "record" ? next(call) : { status: 200, headers: {}, body: [] };
    const { tape } = call.session;
    if (tape && "take" in tape) return tape.take(call, next(call));
    const answer = tape ? tape.play(call, underChaos) : shelf.imports.answer(call, next);
    if (!("miss" in answer)) return answer;
    call.session.trouble ??= cassetteMiss(answer.miss);
    return refusal(call, `cassette miss: ${answer.miss}`);
  };
}
