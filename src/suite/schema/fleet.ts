import * as z from "zod/mini";
import { isNodes, NEEDS_NODES } from "../options/fleet.js";
import { flag, object, optional } from "./values.js";

export const nodes = z.string(NEEDS_NODES).check(z.refine(isNodes, NEEDS_NODES));

export const fleetShape = {
  fleet: optional(
    z.union(
      [flag, object({ nodes: optional(nodes, "Where attempts run, unless a command says. Default: any.") })],
      "must be true, false or { nodes }",
    ),
    "Runs attempts on workers, which are found through the database.",
  ),
};
