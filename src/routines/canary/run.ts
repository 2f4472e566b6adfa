/** A canary against its real provider. */
import { randomUUID } from "node:crypto";
import type { Fault } from "../../base/errors.js";
import type { Budget } from "../../gateway/index.js";
import { Workspace } from "../../loader/index.js";
import type { Project } from "../../store/project.js";
import { splitModelName } from "../../suite/models/helper-models.js";
import { withRoutineBudget } from "../schedule/spend.js";
import { agentsUsing } from "./affected-agents.js";
import type { Canary } from "./canary.js";
import { checkCanary } from "./check.js";
import type { CanaryCheck } from "./history.js";
import { type Connection, connect } from "./provider.js";
import { AT_ONCE } from "./sample.js";

export interface CanaryRun {
  signal?: AbortSignal;
  /** Takes the faults of suites that did not load, and may use the model too. */
  warnings: Fault[];
}

/** One check. After a change another follows at once, which takes the new reference. */
export async function runCanary(project: Project, canary: Canary, run: CanaryRun): Promise<CanaryCheck[]> {
  const check = await checkOnce(project, canary, run);
  return check.outcome === "changed" ? [check, await checkOnce(project, canary, run)] : [check];
}

async function checkOnce(project: Project, canary: Canary, { signal, warnings }: CanaryRun): Promise<CanaryCheck> {
  const [provider, model] = splitModelName(canary.model);
  const workspace = await Workspace.open({});
  let connection: Connection | undefined;
  const spender = { ...canary, name: `canary ${canary.name}`, noun: "canary" as const };
  const check = (budget: Budget): Promise<CanaryCheck> =>
    checkCanary(project, canary, {
      // The first call goes alone. Connecting in it makes a missing key a check that says so.
      async ask(prompt, temperature) {
        connection ??= await connect(project, canary, workspace, { budget, signal });
        return connection.ask(prompt, temperature);
      },
      spentUsd: () => (connection ? connection.spentUsd() : 0),
      users(reported) {
        const pinned = { upstreams: connection?.upstreams ?? [], provider, names: [model, ...reported] };
        return agentsUsing(project, workspace, pinned, warnings);
      },
    });
  try {
    return await withRoutineBudget(project, spender, randomUUID(), async (routineBudget) => {
      await routineBudget.expect(AT_ONCE);
      return check(routineBudget);
    });
  } finally {
    await connection?.close();
    workspace.close();
  }
}
