import { parseJson } from "../../base/json.js";
import { spendOf } from "../../trace/recorder.js";
import { NO_REPLY, readOtherReply } from "../../wire/index.js";
import { type GatewayStep, readBody, replyIn } from "../call.js";
import type { FailureTracker } from "../failures.js";
import type { GatewayResponse } from "../messages.js";
import { type Meter, modelAskedFor } from "../meter.js";
import { brokenOff } from "./capture.js";

/** Counts calls that are no conversation, such as embeddings, as `request` steps. */
export function meterOtherCalls(meter: Meter, failures: FailureTracker): GatewayStep {
  return async (call, next) => {
    const { session, upstream, method, path } = call;
    if (call.conversation || method === "HEAD" || method === "OPTIONS") return next(call);
    const name = `${method} ${path.split("?")[0]}`;
    const asked = modelAskedFor(call);
    const begun =
      session.phase === "agent"
        ? session.recorder.beginRequest(upstream.name, name, [name, call.json], call.span)
        : undefined;

    let answer: GatewayResponse | undefined;
    let reply = NO_REPLY;
    try {
      answer = await meter.prices.loadDuring(next(call));
      const contentType = answer.headers["content-type"] ?? "";
      // Audio and downloads flow through unread.
      if (answer.status < 400 && !contentType.includes("application/json")) return answer;
      const body = await readBody(answer.body);
      if (answer.status >= 400) reply = replyIn(upstream.dialect, answer, body);
      // A stored reply that is fetched again holds the counts of the call that made it.
      else if (asked !== undefined) reply = { ...reply, ...readOtherReply(parseJson(body.toString()) ?? null) };
      return { ...answer, body: [body] };
    } catch (thrown) {
      reply = brokenOff(call, reply, thrown);
      throw thrown;
    } finally {
      const usd = asked === undefined ? meter.chargeNothing(call, reply) : meter.charge(call, reply, answer?.status);
      begun?.end({ ...spendOf(reply.usage, usd), model: asked && (reply.model ?? asked), error: reply.error?.message });
      if (asked || begun) failures.note(call, begun?.step, reply.error, answer);
    }
  };
}
