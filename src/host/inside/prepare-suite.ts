/** Turns a suite's manifest into functions that this host can call. */
import { asText, type Json, parseJson } from "../../base/json.js";
import type { Callable, SuiteSpec } from "../../suite/manifest.js";
import type { AgentCall } from "../../suite/types.js";
import { shareSetting } from "./agents/declared.js";
import type { Running } from "./attempt/context.js";
import type { Link } from "./connection.js";
import type { UserCode } from "./user-code.js";

export interface AgentDriver {
  call(input: Json, call: AgentCall, attempt: Running): unknown;
}

type Hook = (call: object, attempt: Running) => unknown;

export interface Stage {
  link: Link;
  code: UserCode;
  suite: Omit<SuiteSpec, "cases">;
  agent: AgentDriver;
  setup?: Hook;
  teardown?: Hook;
}

export async function prepareStage(
  link: Link,
  code: UserCode,
  suite: Stage["suite"],
  caseChecks: Callable[],
): Promise<Stage> {
  const hookOf = async (callable: Callable): Promise<Hook> => {
    if (!("command" in callable)) {
      const hook = code.functionOf(callable);
      return (call) => hook(call);
    }
    if (callable.pythonFunction) return (await import("./programs/python-functions.js")).pythonHook(callable, link);
    return async (call, attempt) => {
      const { outputOf, runCommand } = await import("./programs/commands.js");
      const printed = outputOf(await runCommand(callable, attempt, link, { stdin: asText(call) }));
      return parseJson(printed) ?? printed;
    };
  };
  // A missing export shows now, and not in the first attempt.
  for (const run of [...suite.checks.map(({ run }) => run), ...caseChecks]) {
    if ("module" in run) code.functionOf(run);
    if ("pythonFunction" in run)
      await (await import("./programs/python-functions.js")).pythonFunction(run, link, "check");
  }

  return {
    link,
    code,
    suite,
    agent: await driverOf(link, code, suite),
    setup: suite.setup && (await hookOf(suite.setup)),
    teardown: suite.teardown && (await hookOf(suite.teardown)),
  };
}

async function driverOf(link: Link, code: UserCode, suite: Stage["suite"]): Promise<AgentDriver> {
  const { agent, settings } = suite;
  if (agent.kind === "url") return (await import("./agents/url.js")).urlAgent(agent, link);
  if ("pythonFunction" in agent) return (await import("./programs/python-functions.js")).pythonAgent(agent, link);
  if (agent.kind === "command" && agent.persistent)
    return new (await import("./agents/persistent.js")).PersistentAgent(agent, link, settings.timeoutMs);
  if (agent.kind === "command") return (await import("./agents/one-shot.js")).oneShotAgent(agent, link);
  const answer = code.functionOf(agent.code);
  await shareSetting(link, code, suite, answer);
  return { call: (input, call) => answer(input, call) };
}
