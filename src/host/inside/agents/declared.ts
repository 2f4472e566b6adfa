/** Gives the declared agents of this host the project's policy, a shadow run's stubs and a comparison's alteration. */

import { declarationsOf } from "../../../declared/declare.js";
import { DECLARED, isDeclared } from "../../../declared/marker.js";
import { withHooks } from "../../../declared/policy/hooks.js";
import { type DeclaredAgentEnv, shared } from "../../../declared/shared.js";
import { hasCaseStub, isStubbed, ownStub } from "../../../gateway/index.js";
import type { Declarations } from "../../../suite/declaration.js";
import type { AgentSpec } from "../../../suite/manifest.js";
import { STUBS_IN_CODE, traced } from "../../../trace/traced.js";
import { toJson } from "../../traced/values.js";
import type { RunnerConnection } from "../connection.js";
import { shadowedAttempt } from "../intercept/stubs.js";
import type { PreparedSuite } from "../prepared-suite.js";
import type { UserCode, UserFunction } from "../user-code.js";

export function declarationsIn(agent: UserFunction): Declarations | undefined {
  return isDeclared(agent) ? declarationsOf(agent) : undefined;
}

/** Also for a plain function, since it may call a declared agent. */
export async function shareSetting(
  connection: RunnerConnection,
  code: UserCode,
  suite: PreparedSuite["suite"],
  agent: UserFunction,
): Promise<void> {
  const { providers = {}, alteration } = suite;
  const endpoint = connection.start.gateway?.endpoint;
  const scripted = Object.keys(providers).filter((name) => endpoint && providers[name]?.script);
  const plain: DeclaredAgentEnv = {
    policy: await withHooks(suite.policy, (ref) => code.functionOf(ref)),
    providers,
    scriptUrls: Object.fromEntries(scripted.map((name) => [name, `${endpoint}/${encodeURIComponent(name)}`])),
  };
  const name = isDeclared(agent) ? agent.definition.name : undefined;
  const altered: DeclaredAgentEnv = { ...plain, alteration: alteration && { ...alteration, agent: name } };
  const shadowed: DeclaredAgentEnv = { ...altered, shadow: shadowOf(connection, suite.agent) };

  shared.hostSetting = () => {
    const place = connection.context.getStore();
    const attempt = connection.here()?.attempt ?? place?.attempt;
    // An agent that a check or `setup` calls is not the one under test.
    if (place?.isHarness && attempt?.phase !== "agent") return plain;
    return attempt?.order.shadow ? shadowed : altered;
  };
  if (isDeclared(agent)) await agent[DECLARED].warmUp();
}

function shadowOf(connection: RunnerConnection, { access }: AgentSpec): DeclaredAgentEnv["shadow"] {
  return {
    headers: connection.start.gateway ? { [STUBS_IN_CODE]: "1" } : {},
    stubFor(tool, declaredSafe, args) {
      const isSafe = declaredSafe && !access?.writing?.includes(tool);
      const mayRun = isSafe ? ownStub(access, tool) === undefined : !isStubbed(access, tool);
      if (mayRun && !hasCaseStub(shadowedAttempt(connection)?.order.case.stubs, tool, toJson(args))) return undefined;
      // While the attempt runs, the tracer answers in this function's place.
      return traced(tool, refuseLateCall, { replay: false });
    },
    noteDenial(name, args, error) {
      const [id, inside] = [connection.newSpanId(), connection.here()?.span];
      connection.report({
        type: "span-start",
        span: { id, inside, kind: "tool", name, args: toJson(args), stubbed: true },
      });
      connection.report({ type: "span-end", span: id, outcome: { error } });
    },
  };
}

function refuseLateCall(_args: unknown): never {
  throw new Error("The attempt has ended.");
}
