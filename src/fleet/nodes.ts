/** What the config and `--nodes` say of where attempts run. */
import { projectError, usageError } from "../base/errors.js";
import type { ConfigSpec } from "../suite/manifest.js";
import { ANY, isNodes, LOCAL, NEEDS_NODES, parseLabels, type WorkerLabels } from "../suite/options/fleet.js";

/** What a worker must have. `undefined` when attempts run on this machine. */
export function wantedLabels(config: ConfigSpec, given: string | undefined): WorkerLabels | undefined {
  const { fleet } = config;
  const nodes = given ?? (fleet ? (fleet !== true && fleet.nodes) || ANY : LOCAL);
  if (!isNodes(nodes)) throw usageError("usage.option-value", `--nodes ${NEEDS_NODES}, not "${nodes}".`);
  if (nodes === LOCAL) return undefined;
  demandFleet(config);
  return parseLabels(nodes) ?? {};
}

export function demandFleet({ fleet, database, file }: ConfigSpec): void {
  if (fleet && database !== undefined) return;
  throw projectError({
    code: "fleet.not-configured",
    file,
    message: fleet ? "A fleet needs PostgreSQL, and the config names no `database`." : "The project has no fleet.",
    hint: "Give the config `fleet: true`, and a PostgreSQL URL as `database`.",
  });
}
