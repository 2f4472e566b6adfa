/** The turns of an attempt: the case's own, then a simulated user's. */

import { copyJson, isObject, type Json, parseJsonOrThrow, stringifyJson } from "../../../base/json.js";
import { withFileNames } from "../../../base/media.js";
import { messageOf, plural } from "../../../base/text.js";
import type { PastTurn } from "../../../suite/agent-call.js";
import type { UserSpec } from "../../../suite/manifest.js";
import { USER_HELPER } from "../../protocol.js";
import { answerText, streamedText } from "../agents/bytes.js";
import type { PreparedSuite } from "../prepared-suite.js";
import { HostAgentCall } from "./agent-call.js";
import { AttemptAborted, type AttemptContext } from "./context.js";
import { withInputFiles } from "./files.js";
import { asHelper, reportPhase } from "./phases.js";

/** Adds each answered turn to `turns`, so that they are known even if a later one never ends. */
export async function runTurns(prepared: PreparedSuite, attempt: AttemptContext, turns: PastTurn[]): Promise<void> {
  const { variant, case: testCase } = attempt.order;
  const { history = [], user, variants = [] } = testCase;
  const given = variant ? testCase.turns.with(-1, variants[variant - 1] ?? null) : testCase.turns;
  const own = <T>(value: T): T => withInputFiles(copyJson(value), attempt.order);
  const context = own(testCase.context ?? {});
  while (!attempt.tainted) {
    const input =
      turns.length < given.length ? given[turns.length] : user && (await askUser(prepared, attempt, user, turns));
    if (input === undefined || attempt.tainted) return;
    attempt.turn = turns.length + 1;
    if (attempt.turn > 1) reportPhase(prepared, attempt, "agent");
    const past = history.length + turns.length > 0 ? own([...history, ...turns]) : [];
    const returned = await prepared.agent.call(own(input), new HostAgentCall(attempt, past, context), attempt);
    const output = typeof returned === "string" ? returned : await asOutput(returned);
    if (!attempt.tainted) turns.push({ input, output });
  }
}

async function askUser(
  prepared: PreparedSuite,
  attempt: AttemptContext,
  user: UserSpec,
  turns: PastTurn[],
): Promise<string | undefined> {
  const past = withFileNames([...(attempt.order.case.history ?? []), ...turns]);
  const said = await asHelper(prepared, attempt, USER_HELPER, async () => {
    const { nextUserMessage, modelOf } = await import("../checks/helper-models.js");
    return nextUserMessage(user, past, turns.length > 0, modelOf(prepared, attempt, user), {
      mask: prepared.connection.masker.text,
    });
  }).catch((thrown) => {
    throw new AttemptAborted({ status: "error", reason: `the simulated user: ${messageOf(thrown)}`, retry: "never" });
  });
  if (said === undefined || turns.length < user.maxTurns) return said;
  throw new AttemptAborted({
    status: "failed",
    reason: `the turn limit was reached: after ${plural(turns.length, "turn")}, the user went on with "${said}"`,
  });
}

/** Checks see what the artifact will hold. A stream of text is read to its end. */
async function asOutput(returned: unknown): Promise<Json> {
  if (isObject(returned) && Symbol.asyncIterator in returned) return streamedText(returned as AsyncIterable<unknown>);
  if (returned instanceof ArrayBuffer) return answerText(new Uint8Array(returned));
  if (returned instanceof Uint8Array) return answerText(returned);
  try {
    refuseOpaque(returned);
    return parseJsonOrThrow(stringifyJson(returned) ?? "null");
  } catch (thrown) {
    throw new AttemptAborted({
      status: "failed",
      reason: `the agent's answer is neither text nor JSON: ${messageOf(thrown)}`,
    });
  }
}

/** JSON would turn these into `{}` or `null`, which passes `notContains` whatever they hold. */
function refuseOpaque(returned: unknown): void {
  if (!isObject(returned) && typeof returned !== "function") return;
  if ("toJSON" in returned) return;
  const kind = Object.prototype.toString.call(returned).slice("[object ".length, -1);
  if (kind !== "Object" && Object.keys(returned).length === 0) {
    throw new Error(`its type is ${kind}. Return what it holds.`);
  }
  const pending = Object.entries(returned).find(([, value]) => value instanceof Promise);
  if (pending) throw new Error(`its "${pending[0]}" is a promise. Await it.`);
}
