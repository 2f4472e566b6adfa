/** The config, as users write it. */
import type { Schedule } from "../../base/schedule.js";
import type { DialectName } from "../../wire/index.js";
import type { Agent, OneOrMany, Price, Settings } from "../types.js";
import type { CanaryOptions } from "./canaries.js";
import type { Destination } from "./notifications.js";
import type { Policy } from "./policy.js";
import type { Routine } from "./routines.js";

export interface Provider {
  baseUrl?: string;
  /** Default: `openai-chat`, or a built-in provider's own. */
  dialect?: DialectName;
  /** The variable that holds the key. */
  keyEnv?: string;
  /** The variable from which the agent reads the base URL. */
  baseUrlEnv?: string;
  /** A module whose default export is a script from `stillpass/testing`. It answers in place of the provider. */
  script?: string;
}

export interface Environment {
  envFile?: OneOrMany<string>;
  env?: Record<string, string>;
}

export interface Profile extends Settings {
  /** The model that the agent asks for (or `*`), and the one to send in its place. */
  models?: Record<string, string>;
  env?: Record<string, string>;
  /** Each replaces the config's provider of that name. */
  providers?: Record<string, Provider>;
}

/** Text that must never reach a file: itself, a pattern, or the value of a variable. */
export type Mask = string | RegExp | { pattern: string } | { env: string };

/** A number of days, such as `"90d"`. */
type Age = `${number}d`;

export interface Config {
  /** Globs for suite files. Default: every `*.eval.{ts,mts,js,mjs,yaml,yml}`. */
  include?: OneOrMany<string>;
  agents?: Record<string, Agent>;
  providers?: Record<string, Provider>;
  environments?: Record<string, Environment>;
  profiles?: Record<string, Profile>;
  prices?: Record<string, Price>;
  masks?: readonly Mask[];
  /** A PostgreSQL URL for the history, which may name variables. Default: a SQLite file in `.stillpass/`. */
  database?: string;
  /** Text that may differ between a recorded request and its replay, such as a random id. */
  replay?: { ignore?: readonly (RegExp | { pattern: string })[] };
  /** What a comparison's arms need beside the files that git does not ignore. */
  compare?: {
    /** Files and folders of which each arm gets a copy. */
    copy?: readonly string[];
    /** The paths to which each arm gets a link, such as keys. They never leave the machine. */
    link?: readonly string[];
    /** A shell command that builds each arm, run in the config's folder. */
    build?: string;
  };
  /** What agents made with `defineAgent` may do. */
  policy?: Policy;
  /** Suites that run on a schedule. */
  routines?: readonly Routine[];
  /** Models to watch for a change behind their name, each as `provider/model` or with options. */
  canaries?: readonly (string | (Omit<CanaryOptions, "schedule"> & { schedule?: Schedule | string }))[];
  /** How many characters of skills' names and descriptions an agent's harness lists at start-up. Default: 8000. */
  skillBudget?: number;
  /** Where findings are sent, by a name of your choice. */
  notifications?: Record<string, Destination>;
  /** How long jobs are kept, and the cases that were made from them. A tenant's age outranks `jobs`. Default: for ever. */
  retention?: Age | { jobs?: Age; tenants?: Record<string, Age> };
  /** Which old runs are removed after each run: those past every limit that is given. Default: none. */
  prune?: { olderThan?: Age; keep?: number };
  /**
   * Runs attempts on workers, which are found through `database`. `nodes` says on which, unless a command does:
   * labels such as `"pool=dev"`, `"any"` or `"local"`. Default: `"any"`.
   */
  fleet?: boolean | { nodes?: string };
}
