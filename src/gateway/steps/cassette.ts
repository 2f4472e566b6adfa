import { type GatewayStep, refusal } from "../call.js";
import type { CassetteStore } from "../cassette/store.js";
import { cassetteMiss } from "../session.js";

/**
 * Records what the provider answers, or answers in its place. In a replay no call goes further than this.
 * Under chaos, an answer that was cut short on purpose is asked for again.
 */
export function useCassettes(cassettes: CassetteStore, underChaos: boolean): GatewayStep {
  return async (call, next) => {
    if (call.method === "HEAD" || call.method === "OPTIONS")
      return cassettes.mode === "record" ? next(call) : { status: 200, headers: {}, body: [] };
    const { cassette } = call.session;
    if (cassette && "take" in cassette) return cassette.take(call, next(call));
    const answer = cassette ? cassette.play(call, underChaos) : cassettes.imports.answer(call, next);
    if (!("miss" in answer)) return answer;
    call.session.attemptError ??= cassetteMiss(answer.miss);
    return refusal(call, `cassette miss: ${answer.miss}`);
  };
}
