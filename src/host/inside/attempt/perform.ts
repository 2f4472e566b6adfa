/** One attempt from start to end: its folder, setup, the turns, the checks and teardown. */
import { join } from "node:path";
import type { Fault } from "../../../base/errors.js";
import { copyJson, parseJsonOrThrow, stringifyJson } from "../../../base/json.js";
import { ABOUT_A_KEY } from "../../../base/secrets.js";
import type { Observation, Trouble } from "../../../gateway/session.js";
import { PLACEHOLDER_PREFIX } from "../../../suite/models/providers.js";
import type { PastTurn, SetupCall } from "../../../suite/types.js";
import type { AttemptReport } from "../../protocol.js";
import { loadTape } from "../../traced/call.js";
import { gradeAttempt } from "../checks/grade.js";
import type { Stage } from "../prepare-suite.js";
import type { Ending, Running } from "./context.js";
import { converse } from "./conversation.js";
import { announce, during, type Verdict, verdictOf } from "./phases.js";

const LARGEST_SAVED_STATE = 2 ** 20;
const SHORTEST_CALL_MS = 0.2;
const UNOBSERVED: Observation = { trace: null, usd: null };

export async function performAttempt(stage: Stage, attempt: Running): Promise<AttemptReport> {
  const { stored, case: testCase } = attempt.order;
  if (stored) return { checks: [], turns: [], seconds: 0, ...(await gradeAttempt(stage, attempt, stored)) };
  if (attempt.order.recorded ?? attempt.order.recording) await loadTape();
  const { timeoutMs } = stage.suite.settings;
  const turns: PastTurn[] = [];
  if (stage.setup || testCase.workdir) {
    const unready = await setUp(stage, attempt);
    if (unready) return { checks: [], turns, seconds: 0, ...unready };
    announce(stage, attempt, "agent", timeoutMs);
  }
  const ending = await attempt.within(timeoutMs, () => converse(stage, attempt, turns));
  const { clockMs } = attempt;
  const hadWorld = attempt.hasWorld || undefined;
  attempt.answered = "just now";
  const observation = await observe(stage, attempt, ending);
  const seconds = Math.round(Math.max(0, clockMs - (observation.heldMs ?? 0)) * 1000) / 1e6;
  const verdict = await decide(stage, attempt, ending, observation, turns, seconds);
  const report = { checks: [], turns, seconds, hadWorld, ...verdict };
  if (!stage.teardown) return report;
  stage.link.channel.queue({ type: "decided", attempt: attempt.order.id, report });
  return { ...report, warning: await tearDown(stage, attempt) };
}

async function setUp(stage: Stage, attempt: Running): Promise<Verdict | undefined> {
  const ending = await during(stage, attempt, "setup", async () => {
    const { workdir } = attempt.order.case;
    if (workdir) await (await import("./workdir.js")).copyFolder(workdir, attempt.dir);
    attempt.state = await stage.setup?.(setupCall(attempt), attempt);
  });
  if (!("value" in ending)) return verdictOf(stage, attempt, ending);
  if (stage.teardown) saveState(stage, attempt);
  return undefined;
}

/** Should the agent block its host for good, teardown runs in another with what JSON kept of the state. */
function saveState({ link }: Stage, { order, state }: Running): void {
  try {
    const json = stringifyJson(state) ?? "null";
    if (json.length <= LARGEST_SAVED_STATE)
      link.channel.send({ type: "state", attempt: order.id, state: parseJsonOrThrow(json) });
  } catch {
    // A state with cycles, such as a live connection, ends with its host.
  }
}

async function decide(
  stage: Stage,
  attempt: Running,
  ending: Ending<void>,
  { trace, usd, trouble }: Observation,
  turns: PastTurn[],
  seconds: number,
): Promise<Verdict> {
  attempt.answered = "earlier";
  if (trouble) return trouble;
  if ("value" in ending && attempt.stray) return verdictOf(stage, attempt, attempt.stray);
  if (!("value" in ending)) {
    const verdict = verdictOf(stage, attempt, ending);
    const lacksKey =
      !trace && stage.link.start.gateway && verdict.status === "failed" && ABOUT_A_KEY.test(verdict.reason ?? "");
    return lacksKey ? { ...verdict, ...keyTrouble(verdict.reason ?? "") } : verdict;
  }

  return await gradeAttempt(stage, attempt, { turns, trace, usd, seconds });
}

/** Asks the runner for the trace, unless there can be none. */
function observe({ link }: Stage, attempt: Running, ending: Ending<void>): Promise<Observation> {
  return new Promise((resolve) => {
    const ask = (): void => {
      attempt.onObservation = resolve;
      const [agentThrew, agentEnded] = ["thrown" in ending, !("cut" in ending)];
      if (attempt.observed) link.channel.send({ type: "observe", attempt: attempt.order.id, agentThrew, agentEnded });
      else resolve(UNOBSERVED);
    };
    // Word of a call from a child process lies in the channel by now. Two turns of the loop hold one read of it,
    // and one is enough for a rejection that the agent left behind to show.
    if (attempt.observed) ask();
    else setImmediate(attempt.clockMs > SHORTEST_CALL_MS ? () => setImmediate(ask) : ask);
  });
}

/** Returns a warning if it failed. The attempt's result stands either way. */
export async function tearDown(stage: Stage, attempt: Running): Promise<string | undefined> {
  attempt.tearingDown = true;
  const call = Object.assign(setupCall(attempt), { state: attempt.state });
  const ending = await during(stage, attempt, "teardown", () => stage.teardown?.(call, attempt));
  return "value" in ending ? undefined : verdictOf(stage, attempt, ending).reason;
}

/** With no call seen, a complaint about a key means that there is none, or that the call went around the gateway. */
function keyTrouble(cause: string): Trouble {
  const reason = `no model call was seen, and ${cause.replace(/\.$/, "")}.`;
  const [variable] = /\b[A-Z][A-Z\d_]*_API_KEY\b/.exec(cause) ?? [];
  if (variable && !process.env[variable]) {
    const hint = `Set it in the shell, or in ${join(process.cwd(), ".env")}. Other than providers' keys, .env is read only as an environment's envFile.`;
    const halt: Fault = { code: "agent.missing-key", message: `The agent needs ${variable}, which is not set.`, hint };
    return { status: "error", reason, halt };
  }
  const hasKey = Object.values(process.env).some((value) => value?.startsWith(PLACEHOLDER_PREFIX));
  const hint = hasKey
    ? "The call may have gone around the gateway: let the client read its base URL from the provider's variable, or set gateway: false on the agent."
    : "Set the provider's key.";
  return { status: "error", reason: `${reason} ${hint}`, retry: "never" };
}

function setupCall(attempt: Running): SetupCall {
  const { name, turns, history, context, reference, tags } = attempt.order.case;
  return {
    case: copyJson({ name, input: turns.at(-1), turns, history, context, reference, tags }),
    attemptId: attempt.order.id,
    get dir() {
      return attempt.dir;
    },
  };
}
