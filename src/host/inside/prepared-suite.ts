import type { Json } from "../../base/json.js";
import type { AgentCall } from "../../suite/agent-call.js";
import type { SuiteSpec } from "../../suite/manifest.js";
import type { AttemptContext } from "./attempt/context.js";
import type { RunnerConnection } from "./connection.js";
import type { UserCode } from "./user-code.js";

export interface AgentDriver {
  call(input: Json, call: AgentCall, attempt: AttemptContext): unknown;
}

export type Hook = (call: object, attempt: AttemptContext) => unknown;

export interface PreparedSuite {
  connection: RunnerConnection;
  code: UserCode;
  suite: Omit<SuiteSpec, "cases">;
  agent: AgentDriver;
  setup?: Hook;
  teardown?: Hook;
}
