import * as z from "zod/mini";
import { DIALECT_NAMES } from "../../wire/index.js";
import { address, agent, variables } from "./callables.js";
import { canaries } from "./canaries.js";
import { destination } from "./notifications.js";
import { policy } from "./policy.js";
import { nodes, routines } from "./routines.js";
import { prices, settingsShape } from "./settings.js";
import {
  choice,
  convert,
  count,
  flag,
  label,
  list,
  object,
  oneOrMany,
  optional,
  patternText,
  record,
  regExp,
  required,
  text,
  variableName,
} from "./values.js";

const providers = record(
  object({
    baseUrl: optional(address, "Where the provider is."),
    dialect: optional(
      choice(...DIALECT_NAMES),
      "The API that it speaks. Default: openai-chat, or a built-in provider's own.",
    ),
    keyEnv: optional(variableName, "The variable that holds the key."),
    baseUrlEnv: optional(variableName, "The variable from which the agent reads the base URL."),
    script: optional(text, "A module whose default export is a script that answers in place of the provider."),
  }),
);

const environment = object({
  envFile: optional(oneOrMany(text, "a path"), "Files of variables."),
  env: optional(variables, "Variables."),
});

const profile = object({
  ...settingsShape,
  models: optional(record(text), "The model that the agent asks for (or *), and the one to send in its place."),
  env: optional(variables, "Variables."),
  providers: optional(providers, "Each replaces the config's provider of that name."),
});

const pattern = convert(object({ pattern: required(patternText, "A regular expression.") }), (form) => form.pattern);

const mask = z.union(
  [label, regExp, pattern, object({ env: required(variableName, "The variable whose value is masked.") })],
  "must be text, a RegExp, { pattern } or { env }",
);

const NEEDS_DAYS = 'must be a number of days, such as "90d"';
const age = convert(z.string(NEEDS_DAYS).check(z.regex(/^[1-9]\d{0,4} ?d(ays?)?$/, NEEDS_DAYS)), (days) =>
  Number.parseInt(days, 10),
);

const retention = z.union(
  [
    convert(age, (jobs) => ({ jobs })),
    object({
      jobs: optional(age, "How long a job is kept. Default: for ever."),
      tenants: optional(record(age), "The same by tenant, in place of jobs."),
    }),
  ],
  `${NEEDS_DAYS}, or { jobs, tenants }`,
);

const prune = object({
  olderThan: optional(age, "Runs of this age are removed."),
  keep: optional(count(100_000), "So many of each suite's latest runs stay, however old."),
});

const fleet = z.union(
  [flag, object({ nodes: optional(nodes, "Where attempts run, unless a command says. Default: any.") })],
  "must be true, false or { nodes }",
);

export const configSchema = object({
  include: optional(
    oneOrMany(text, "a glob"),
    "Globs for suite files. Default: every *.eval.{ts,mts,js,mjs,yaml,yml}.",
  ),
  agents: optional(record(agent), "Agents that suites may name."),
  providers: optional(providers, "Model providers by name, beside the built-in ones."),
  environments: optional(record(environment), "Sets of variables by name, applied before any import."),
  profiles: optional(record(profile), "Named overrides of suite settings, models and variables."),
  prices: optional(prices, "By model, in USD per million tokens."),
  masks: optional(list(mask), "Text that must never reach a file."),
  replay: optional(
    object({
      ignore: optional(
        list(z.union([regExp, pattern], "must be a RegExp or { pattern }")),
        "Text that may differ between a recorded request and its replay.",
      ),
    }),
    "How requests are matched with their recordings.",
  ),
  compare: optional(
    object({
      copy: optional(list(text), "Files and folders that git ignores, of which each arm gets a copy."),
      link: optional(list(text), "Those to which each arm gets a link, such as keys. They never leave the machine."),
      build: optional(text, "A shell command that builds each arm, run in the config's folder."),
    }),
    "What a comparison's arms need beside the files that git does not ignore.",
  ),
  database: optional(text, "A PostgreSQL URL for the history, which may name variables. Default: a SQLite file."),
  policy: optional(policy, "What agents made with defineAgent may do."),
  routines: optional(routines, "Suites that run on a schedule."),
  canaries: optional(canaries, "Models to watch for a change behind their name."),
  skillBudget: optional(count(10_000_000), "How many characters of skills a harness lists at start-up. Default: 8000."),
  notifications: optional(record(destination), "Where findings are sent, by a name of your choice."),
  retention: optional(retention, "How long jobs are kept, and the cases that were made from them."),
  prune: optional(prune, "Which old runs are removed after each run. Default: none."),
  fleet: optional(fleet, "Runs attempts on workers, which are found through the database."),
});
