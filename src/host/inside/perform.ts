/** One attempt from start to end: its folder, setup, the turns, the checks and teardown. */
import { setImmediate } from "node:timers/promises";
import { isObject, type Json } from "../../base/json.js";
import { formatDuration, messageOf } from "../../base/text.js";
import { grade } from "../../checks/cascade.js";
import type { Observation, Trouble } from "../../gateway/session.js";
import type { AgentCall, PastTurn, SetupCall } from "../../suite/types.js";
import type { AttemptReport, Phase } from "../protocol.js";
import { type Ending, type Running, Troubled } from "./running.js";
import { originOf } from "./stack.js";
import type { Stage } from "./stage.js";

const LARGEST_SAVED_STATE = 2 ** 20;
const UNOBSERVED: Observation = { trace: null, usd: null };
const KEY_TROUBLE = /\b401\b|\bapi[ _-]?key\b|_API_KEY\b|sk-stillpa/i;

type Verdict = Omit<AttemptReport, "outputs" | "seconds" | "checks"> & Partial<Pick<AttemptReport, "checks">>;
type Failure = Exclude<Ending<unknown>, { value: unknown }>;

export async function performAttempt(stage: Stage, attempt: Running): Promise<AttemptReport> {
  const outputs: Json[] = [];
  if (stage.setup || attempt.order.case.workdir) {
    const unready = await setUp(stage, attempt);
    if (unready) return { checks: [], outputs, seconds: 0, ...unready };
    announce(stage, attempt, "agent");
  }
  const ending = await attempt.within(stage.suite.settings.timeoutMs, () => converse(stage, attempt, outputs));
  const seconds = Math.round(attempt.clockMs * 1000) / 1e6;
  attempt.answered = "just now";
  const verdict = await decide(stage, attempt, ending, outputs, seconds);
  const report = { checks: [], outputs, seconds, ...verdict };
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
  if (!("value" in ending)) return verdictOf(stage, ending, "setup");
  if (stage.teardown) saveState(stage, attempt);
  return undefined;
}

/** Should the agent block its host for good, teardown runs in another with what JSON kept of the state. */
function saveState({ link }: Stage, { order, state }: Running): void {
  try {
    const json = JSON.stringify(state) ?? "null";
    if (json.length <= LARGEST_SAVED_STATE)
      link.channel.send({ type: "state", attempt: order.id, state: JSON.parse(json) });
  } catch {
    // A state with cycles, such as a live connection, ends with its host.
  }
}

async function converse(stage: Stage, attempt: Running, outputs: Json[]): Promise<void> {
  const { id, repeat, case: testCase } = attempt.order;
  const past: PastTurn[] = [...(testCase.history ?? [])];
  const context = copy(testCase.context ?? {});
  for (const input of testCase.turns) {
    attempt.turn = outputs.length + 1;
    if (attempt.turn > 1) announce(stage, attempt, "agent", attempt.turn);
    const call: AgentCall = {
      history: copy(past),
      context,
      state: attempt.state,
      threadId: id,
      caseName: testCase.name,
      repeat,
      get dir() {
        return attempt.dir;
      },
      get signal() {
        return attempt.signal;
      },
    };
    const output = await asOutput(await stage.agent.call(copy(input), call, attempt));
    if (attempt.spoilt) return;
    outputs.push(output);
    past.push({ input, output });
  }
}

async function decide(
  stage: Stage,
  attempt: Running,
  ending: Ending<void>,
  outputs: Json[],
  seconds: number,
): Promise<Verdict> {
  const { trace, usd, trouble } = await observe(stage, attempt, ending);
  attempt.answered = "earlier";
  if (trouble) return trouble;
  if ("value" in ending && attempt.stray) return verdictOf(stage, attempt.stray, "agent");
  if (!("value" in ending)) {
    const verdict = verdictOf(stage, ending, "agent");
    const lacksKey =
      !trace && stage.link.start.gateway && verdict.status === "failed" && KEY_TROUBLE.test(verdict.reason ?? "");
    return lacksKey ? { ...verdict, ...keyTrouble(verdict.reason ?? "") } : verdict;
  }

  const { turns, expect, reference, context = {} } = attempt.order.case;
  const work = (): ReturnType<typeof grade> =>
    grade(
      {
        expect,
        checks: stage.checksOf(attempt),
        cascade: stage.suite.settings.cascade,
        lookUp: (ref) => stage.code.lookUp(ref, attempt.order.case),
        mask: stage.masker.text,
      },
      {
        turns: turns.map((input, index) => ({ input, output: copy(outputs[index] ?? null) })),
        trace,
        reference,
        context,
        state: attempt.state,
        dir: () => attempt.dir,
        usd,
        seconds,
      },
    );
  const graded = await during(stage, attempt, "checks", work);
  if (!("value" in graded)) return verdictOf(stage, graded, "checks");
  // The same attempt would leave its checks just as undecided.
  return graded.value.status === "error" ? { ...graded.value, retry: "never" } : graded.value;
}

/** Asks the runner for the trace, unless there can be none. */
async function observe({ link }: Stage, attempt: Running, ending: Ending<void>): Promise<Observation> {
  if (!attempt.observed) {
    // Word of a call from a child process lies in the channel by now. Two turns of the loop hold one read of it.
    await setImmediate();
    await setImmediate();
  }
  if (!attempt.observed) return UNOBSERVED;
  return new Promise((resolve) => {
    attempt.onObservation = resolve;
    link.channel.send({
      type: "observe",
      attempt: attempt.order.id,
      agentThrew: "thrown" in ending,
      agentEnded: !("cut" in ending),
    });
  });
}

/** Returns a warning if it failed. The attempt's result stands either way. */
export async function tearDown(stage: Stage, attempt: Running): Promise<string | undefined> {
  attempt.tearingDown = true;
  const call = Object.assign(setupCall(attempt), { state: attempt.state });
  const ending = await during(stage, attempt, "teardown", () => stage.teardown?.(call, attempt));
  return "value" in ending ? undefined : verdictOf(stage, ending, "teardown").reason;
}

function announce({ link, suite }: Stage, attempt: Running, phase: Phase, turn = 1): void {
  // A later turn runs on the first one's clock.
  const limitMs = turn === 1 ? suite.settings.timeoutMs : undefined;
  link.channel.send({ type: "phase", attempt: attempt.order.id, phase, turn, limitMs });
}

function during<T>(stage: Stage, attempt: Running, phase: Phase, work: () => T | Promise<T>): Promise<Ending<T>> {
  announce(stage, attempt, phase);
  return attempt.within(stage.suite.settings.timeoutMs, () => stage.link.context.run({ attempt, aside: true }, work));
}

function verdictOf(stage: Stage, ending: Failure, phase: Phase): Verdict {
  const status = phase === "agent" ? "failed" : "error";
  const who = phase === "agent" ? "the agent" : phase;
  if ("cut" in ending) {
    return ending.cut === "timeout"
      ? { status, reason: `${who} timed out after ${formatDuration(stage.suite.settings.timeoutMs)}` }
      : ending.cut;
  }
  const { thrown } = ending;
  if (thrown instanceof Troubled) return thrown.trouble;
  const name = thrown instanceof Error && thrown.name !== "Error" ? ` ${thrown.name}` : "";
  return {
    status,
    reason: `${who} threw${name}: ${messageOf(thrown)}`,
    stack: originOf(thrown, stage.link.start.bundle).stack,
  };
}

/** With no call seen, a complaint about a key means that there is none, or that the call went around the gateway. */
function keyTrouble(reason: string): Trouble {
  const hint =
    "Set the provider's key. If it is set, the call went around the gateway: let the client read its base URL from the provider's variable, or set gateway: false on the agent.";
  return { status: "error", reason: `no model call was seen, and ${reason}. ${hint}`, retry: "never" };
}

function setupCall(attempt: Running): SetupCall {
  const { name, turns, history, context, reference, tags } = attempt.order.case;
  return {
    case: copy({ name, input: turns.at(-1), turns, history, context, reference, tags }),
    attemptId: attempt.order.id,
    get dir() {
      return attempt.dir;
    },
  };
}

/** Checks see what the artifact will hold. A stream of text is read to its end. */
async function asOutput(returned: unknown): Promise<Json> {
  if (typeof returned === "string") return returned;
  if (isObject(returned) && Symbol.asyncIterator in returned) {
    return (await import("node:stream/consumers")).text(returned as AsyncIterable<string>);
  }
  try {
    return JSON.parse(JSON.stringify(returned) ?? "null");
  } catch (thrown) {
    throw new Troubled({
      status: "failed",
      reason: `the agent's answer is neither text nor JSON: ${messageOf(thrown)}`,
    });
  }
}

/** What the agent or a check changes in its arguments stays with it. */
function copy<T>(value: T): T {
  return typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value;
}
