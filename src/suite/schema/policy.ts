import * as z from "zod/mini";
import { moduleShape } from "./callables.js";
import {
  choice,
  code,
  filledList,
  list,
  object,
  oneOrMany,
  optional,
  patternText,
  record,
  regExp,
  required,
  text,
} from "./values.js";

const tools = oneOrMany(text, "a tool's name");
const agents = oneOrMany(text, "an agent's name");

const clearance = object({
  level: required(text, "One of the policy's levels."),
  compartments: optional(list(text), "Subjects that are kept apart, such as hr."),
});

const limits = object({
  data: optional(choice("local"), "Its model must be local, and so must those of its delegates."),
  clearance: optional(clearance, "The most that it may read. Default: anything."),
  hiddenSkills: optional(oneOrMany(text, "a skill's name"), "Missing from its index, and it cannot read them."),
});

const rule = object({
  tools: required(tools, "The tools that it decides. * stands for any run of characters."),
  agents: optional(agents, "The agents whose calls it decides. Default: every agent."),
  exceptAgents: optional(agents, "The agents that it spares."),
  args: optional(
    record(z.union([patternText, regExp], "must be a regular expression")),
    "By argument: a pattern that it must hold for the rule to apply.",
  ),
  decision: required(choice("deny", "ask"), "Refuse the call, or ask for approval."),
});

const scopeShape = {
  tools: optional(tools, "Default: every tool."),
  agents: optional(agents, "Default: every agent."),
};

const hook = z.union(
  [object({ ...moduleShape, ...scopeShape }), object({ run: code, ...scopeShape })],
  "must be { run } or { module }",
);

export const policy = object({
  localProviders: optional(oneOrMany(text, "a provider's name"), "The providers that count as local. Default: ollama."),
  levels: optional(filledList(text), "Lowest first. Default: public, internal, confidential, secret."),
  labels: optional(record(clearance), "By tool: how sensitive its results are."),
  agents: optional(record(limits), "By the name in an agent's definition."),
  duties: optional(
    record(z.tuple([tools, tools], "must be a list of two sides, each a tool or a list of tools")),
    "By name: two sets of tools. An agent that has used one is refused the other.",
  ),
  rules: optional(record(rule), "By name: calls that are refused, or need approval."),
  hooks: optional(record(hook), "By name: code that is asked before each call."),
});

export type PolicyForm = z.output<typeof policy>;
