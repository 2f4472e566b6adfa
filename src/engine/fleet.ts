/** The interface through which a fleet replaces this machine's executor. Callers hand it in. */
import type { RunSelection } from "../artifact/index.js";
import type { Budget } from "../gateway/index.js";
import type { Workspace } from "../loader/index.js";
import type { ArmSpec } from "../revision/index.js";
import type { OpenArm } from "./arm.js";
import type { ExecutorListener, RunExecutor } from "./executor.js";

export interface FleetArm extends OpenArm {
  workspace: Workspace;
  root: string;
  budget: Budget;
  listener: ExecutorListener;
}

export interface Fleet {
  /** Throws if these arms are a candidate that the caller may not place. */
  admit(arms: ArmSpec[], prepare: string | undefined): Promise<void>;
  /** Returns an executor for each arm. */
  open(fleetArms: FleetArm[]): Promise<RunExecutor[]>;
}

export interface FleetOptions extends Pick<RunSelection, "nodes" | "env" | "profile"> {
  /** Who places a candidate, once the caller has checked their role. Default: whoever is at the terminal. */
  actor?: string;
  /** How long a run waits while it has no worker. Default: for ever. */
  patienceMs?: number;
}

/** Returns the fleet, if attempts are to run on one. Call it before the workspace loads a suite. */
export type ConnectFleet = (workspace: Workspace, root: string, placement: FleetOptions) => Promise<Fleet | undefined>;
