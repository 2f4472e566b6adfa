/** Gives the declared agents of this host the project's policy, a shadow run's stubs and a comparison's alteration. */

import { declarationsOf } from "../../../declared/declare.js";
import { DECLARED, isDeclared } from "../../../declared/marker.js";
import { withHooks } from "../../../declared/policy/hooks.js";
import { type Setting, shared } from "../../../declared/shared.js";
import { isStubbed, ownStub } from "../../../gateway/shadow/access.js";
import type { Declarations } from "../../../suite/declaration.js";
import type { AgentSpec } from "../../../suite/manifest.js";
import { STUBS_IN_CODE, traced } from "../../../trace/traced.js";
import { toJson } from "../../traced/values.js";
import type { Link } from "../connection.js";
import type { Stage } from "../prepare-suite.js";
import type { UserCode, UserFunction } from "../user-code.js";

export function declarationsIn(agent: UserFunction): Declarations | undefined {
  return isDeclared(agent) ? declarationsOf(agent) : undefined;
}

/** Also for a plain function, since it may call a declared agent. */
export async function shareSetting(
  link: Link,
  code: UserCode,
  suite: Stage["suite"],
  agent: UserFunction,
): Promise<void> {
  const { providers = {}, alteration } = suite;
  const door = link.start.gateway?.door;
  const scripted = Object.keys(providers).filter((name) => door && providers[name]?.script);
  const plain: Setting = {
    policy: await withHooks(suite.policy, (ref) => code.functionOf(ref)),
    providers,
    scriptUrls: Object.fromEntries(scripted.map((name) => [name, `${door}/${encodeURIComponent(name)}`])),
  };
  const name = isDeclared(agent) ? agent.definition.name : undefined;
  const altered: Setting = { ...plain, alteration: alteration && { ...alteration, agent: name } };
  const shadowed: Setting = { ...altered, shadow: shadowOf(link, suite.agent) };

  shared.hostSetting = () => {
    const place = link.context.getStore();
    const attempt = link.here()?.attempt ?? place?.attempt;
    // An agent that a check or `setup` calls is not the one under test.
    if (place?.aside && attempt?.phase !== "agent") return plain;
    return attempt?.order.shadow ? shadowed : altered;
  };
  if (isDeclared(agent)) await agent[DECLARED].warmUp();
}

function shadowOf(link: Link, { access }: AgentSpec): Setting["shadow"] {
  return {
    headers: link.start.gateway ? { [STUBS_IN_CODE]: "1" } : {},
    stubFor(tool, declaredSafe) {
      const isSafe = declaredSafe && !access?.writing?.includes(tool);
      if (isSafe ? ownStub(access, tool) === undefined : !isStubbed(access, tool)) return undefined;
      // While the attempt runs, the tracer answers in this function's place.
      return traced(tool, refuseLateCall, { replay: false });
    },
    noteDenial(name, args, error) {
      const [id, inside] = [link.newSpanId(), link.here()?.span];
      link.report({ type: "span-start", span: { id, inside, kind: "tool", name, args: toJson(args), stubbed: true } });
      link.report({ type: "span-end", span: id, outcome: { error } });
    },
  };
}

function refuseLateCall(_args: unknown): never {
  throw new Error("The attempt has ended.");
}
