/** Suites and the config as the runner holds them: validated, with absolute paths, and plain JSON throughout. */

import type { Json, JsonObject } from "../base/json.js";
import type { ToolStatus } from "../trace/types.js";
import type { PastTurn } from "./agent-call.js";
import type { Declarations } from "./declaration.js";
import type { AccessSpec, CaseStub } from "./options/access.js";
import type { Alteration } from "./options/alteration.js";
import type { CanaryOptions } from "./options/canaries.js";
import type { Config, Provider } from "./options/config.js";
import type { KeptSpec } from "./options/kept.js";
import type { DestinationSpec } from "./options/notifications.js";
import type { ResolvedPolicy } from "./options/policy.js";
import type { RoutineSpec } from "./options/routines.js";
import type { MeasureSpec } from "./ready-made/types.js";
import type { CodeRef, ModuleSpec, Pattern } from "./references.js";
import type { Criterion, Price, Regression, Settings, UrlAgent } from "./types.js";

/** Stands for a value that JSON cannot hold, such as a `Date`, so that validation can name it. */
export interface Unsupported {
  $unsupported: string;
}

export interface CommandSpec {
  /** Arguments that name a file beside the suite or config are absolute, unless `cwd` is given. */
  command: string[];
  cwd?: string;
  env: Record<string, string>;
  /** The command is not run as it stands: it names an interpreter, a Python file and a function in that. */
  pythonFunction?: true;
}

/** Something of the user's that a host can call. */
export type Callable = CodeRef | ModuleSpec | CommandSpec;

/** How a command that is a server is asked. Its `url` is a path. */
export interface ServerSpec extends UrlAgent {
  ready?: string;
  /** The variables that name the port, which is known only in a host. */
  env: Record<string, string>;
}

interface AgentBase {
  gateway: boolean;
  /** The agent's name in the config. */
  name?: string;
  access?: AccessSpec;
  /** The folder of its skills. */
  skills?: string;
  /** By name, for a loaded suite's agent: the hash of each skill that it lists. */
  skillHashes?: Record<string, string>;
  /** For a loaded suite's agent that was made with `defineAgent`. */
  declared?: Declarations;
  /** Makes a change of the policy one of the declared agent. A hook's code counts as bundled code does. */
  policyHash?: string;
}

export type AgentSpec = AgentBase &
  (
    | { kind: "code"; code: CodeRef | ModuleSpec }
    | ({ kind: "command"; persistent: boolean; server?: ServerSpec } & CommandSpec)
    | ({ kind: "url" } & UrlAgent)
  );

/** Stands for a model of the AI SDK, which only a host holds. */
export interface SdkModelRef {
  $model: CodeRef["$code"];
  /** `provider/modelId`. */
  id: string;
}

export interface HelperModelSpec {
  model: string | SdkModelRef;
  temperature?: number;
  maxOutputTokens?: number;
}

export interface JudgeSpec extends HelperModelSpec {
  criteria: Record<string, Criterion>;
  instructions?: string;
  trace?: boolean;
  files?: boolean;
  /** Only for a ready-made judge. Default: it is shown the reference if there is one. */
  reference?: "hidden" | "required";
}

export interface UserSpec extends HelperModelSpec {
  goal: string;
  persona?: string;
  maxTurns: number;
}

export interface CheckSpec {
  name: string;
  run: Callable | { judge: JudgeSpec } | MeasureSpec;
  /** Covers its definition. */
  hash: string;
}

export interface ToolMatchSpec {
  name: string;
  args?: JsonObject;
  status?: ToolStatus;
}

/** `Expect` with every short form spelled out. */
export interface ExpectSpec {
  equals?: Json;
  contains?: string[];
  notContains?: string[];
  matches?: Pattern[];
  ignoreCase?: boolean;
  number?: { value: number | bigint; tolerance: number; pick?: "last" };
  json?: Json;
  schema?: CodeRef | JsonObject;
  maxUsd?: number;
  maxSeconds?: number;
  skills?: { required?: string[]; forbidden?: string[] };
  tools?: {
    required?: ToolMatchSpec[];
    forbidden?: ToolMatchSpec[];
    ordered?: ToolMatchSpec[];
    invariants?: Record<string, CodeRef | JsonObject>;
    turns?: "last" | "all";
  };
  turns?: "last" | "all";
}

export interface CaseSpec {
  name: string;
  /** Covers all that the agent is given: turns, history, context, stubs and the working folder's contents. */
  inputHash: string;
  /** Covers all that decides an attempt: `expect`, the reference, every check and the cascade. */
  gradingHash: string;
  /** At least one, unless there is a `user`. */
  turns: Json[];
  user?: UserSpec;
  history?: PastTurn[];
  context?: JsonObject;
  reference?: Json;
  expect?: ExpectSpec;
  checks?: CheckSpec[];
  variants?: Json[];
  /** At least one. */
  stubs?: CaseStub[];
  /** By hash, the paths of the files that its other fields refer to. */
  files?: Record<string, string>;
  /** The folder to copy: the case's own, or else the suite's. */
  workdir?: string;
  tags?: string[];
  mustPass?: true;
  knownFailing?: string;
  kept?: KeptSpec;
}

export interface ResolvedSettings {
  cascade: NonNullable<Settings["cascade"]>;
  repeats: number;
  threshold?: number;
  regression: Regression & Required<Omit<Regression, "metrics" | "tags">>;
  timeoutMs: number;
  maxModelCalls: number;
  concurrency: number;
  isolation: NonNullable<Settings["isolation"]>;
  environment?: string;
  shadow?: boolean;
  /** The config's, then the suite's, then the profile's. */
  prices: Record<string, Price>;
}

export interface SuiteSpec {
  name: string;
  description?: string;
  file: string;
  agent: AgentSpec;
  checks: CheckSpec[];
  setup?: Callable;
  teardown?: Callable;
  settings: ResolvedSettings;
  cases: CaseSpec[];
  /** Where the cases are, if not in the suite itself. */
  casesFile?: string;
  alteration?: Alteration;
  /** The config's, for the declared agents that run in the suite's hosts. */
  policy?: ResolvedPolicy;
  providers?: Record<string, Provider>;
}

export interface ProfileSpec {
  settings: Partial<Omit<ResolvedSettings, "regression">> & { regression?: Regression };
  models: Record<string, string>;
  env: Record<string, string>;
  providers: Record<string, Provider>;
}

export interface ConfigSpec extends Pick<Config, "database" | "fleet" | "skillBudget"> {
  /** Missing when the project has no config. */
  file?: string;
  include?: string[];
  agents: Record<string, AgentSpec>;
  providers: Record<string, Provider>;
  environments: Record<string, { envFiles: string[]; env: Record<string, string> }>;
  profiles: Record<string, ProfileSpec>;
  prices: Record<string, Price>;
  masks: (string | Pattern | { env: string })[];
  replayIgnore: Pattern[];
  compare?: { copy: string[]; link: string[]; build?: string };
  policy?: ResolvedPolicy;
  routines?: RoutineSpec[];
  canaries?: readonly CanaryOptions[];
  notifications?: Record<string, DestinationSpec>;
  /** In days. */
  retention?: { jobs?: number; tenants?: Record<string, number> };
  /** `olderThan` is in days. */
  prune?: { olderThan?: number; keep?: number };
}
