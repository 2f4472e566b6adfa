/** The seam at which a fleet takes the place of this machine's executor. It is handed in from above. */
import type { JsonObject } from "../base/json.js";
import type { LoadedSuite, LoadOptions } from "../loader/load-suite.js";
import type { Workspace } from "../loader/workspace.js";
import type { ArmSpec } from "../revision/spec.js";
import type { Tree } from "../revision/tree.js";
import type { RunSelection } from "../run/options.js";
import type { SuiteRun } from "./arm.js";
import type { ExecutorListener, RunExecutor } from "./local-executor.js";

export interface FleetLane extends SuiteRun {
  id: string;
  listener: ExecutorListener;
}

export interface Fleet {
  /** Throws if these arms are a candidate that the caller may not place. Ask before a comparison is stored. */
  admit(arms: ArmSpec[], prepare: string | undefined): Promise<void>;
  /** An executor for each lane. They share the first one's budget. */
  open(lanes: FleetLane[]): Promise<RunExecutor[]>;
}

export interface Placement extends Pick<RunSelection, "nodes" | "env" | "profile"> {
  /** Who places a candidate, once the caller has checked their role. Default: whoever is at the terminal. */
  actor?: string;
  /** How long a run waits while it has no worker. Default: for ever. */
  patienceMs?: number;
}

/** Gives the workspace its fleet, if attempts are to run on one. */
export type JoinFleet = (workspace: Workspace, root: string, placement: Placement) => Promise<void>;

export type Derivation =
  /** An arm of a comparison. */
  | { own: LoadedSuite; arm: ArmSpec; tree: Tree; prepare: string | undefined }
  /** The reproduction of one case, which is recorded into that folder. */
  | { only: JsonObject; cassettes: string };

export function withOnly(testCase: JsonObject): LoadOptions["recast"] {
  return ({ columns: _, ...form }) => ({ ...form, cases: [testCase] });
}
