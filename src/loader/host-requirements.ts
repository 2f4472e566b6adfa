/** What must be known before a suite is imported, and yet is said in the suite. */

import { readFileSync } from "node:fs";
import { stubCode } from "../gateway/index.js";
import { hasCode, type Sources } from "../host/index.js";
import { isYaml } from "../suite/files/source.js";
import type { CheckSpec, ConfigSpec, ProfileSpec, SuiteSpec } from "../suite/manifest.js";

export interface HostRequirements {
  /** What the hosts' process starts with. */
  hostEnv: {
    environment: string | undefined;
    agentEnv: Record<string, string>;
    observed: boolean;
    ownProcess: boolean;
  };
  /** What the hosts import. */
  sources: Sources;
}

interface WrittenSettings {
  environment?: unknown;
  isolation?: unknown;
}

export function requirementsOf(
  { file, agent, policy, settings, setup, teardown, checks, cases }: SuiteSpec,
  config: ConfigSpec,
): HostRequirements {
  const callables: (CheckSpec["run"] | undefined)[] = [agent.kind === "code" ? agent.code : undefined, setup, teardown];
  callables.push(...stubCode(agent.access), ...Object.values(policy?.hooks ?? {}).map(({ run }) => run));
  for (const holder of [{ checks }, ...cases]) for (const { run } of holder.checks ?? []) callables.push(run);
  const inConfig = callables.some((callable) => callable && "$code" in callable && callable.$code[0] === "config");
  return {
    hostEnv: {
      environment: settings.environment,
      agentEnv: agent.kind === "command" ? agent.env : {},
      observed: agent.gateway,
      ownProcess: settings.isolation === "process",
    },
    sources: {
      suite: isYaml(file) ? undefined : file,
      config: inConfig ? config.file : undefined,
      modules: [...new Set(callables.flatMap((callable) => (callable && "module" in callable ? callable.module : [])))],
    },
  };
}

/** Of a suite that only runs commands, a host could tell nothing before an attempt. */
export function needsHostToCheck(
  { agent, setup, teardown, checks, cases }: SuiteSpec,
  { sources }: HostRequirements,
): boolean {
  const allChecks = [...checks, ...cases.flatMap((one) => one.checks ?? [])];
  const importsPython = [agent, setup, teardown, ...allChecks.map(({ run }) => run)].some(
    (one) => one && "pythonFunction" in one,
  );
  return agent.kind !== "command" || agent.server !== undefined || importsPython || hasCode(sources);
}

/** The `environment` and `isolation` that a module's source spells out. Its import may fail without them. */
export async function writtenSettings(file: string): Promise<WrittenSettings> {
  const text = readFileSync(file, "utf8");
  if (!text.includes("environment") && !text.includes("isolation")) return {};
  const { Module } = await import("../suite/case-writer/module-syntax.js");
  try {
    const module = new Module(file, text);
    const fields = module.suite && module.fieldsOf(module.suite);
    const [environment, isolation] = ["environment", "isolation"].map((name) => module.valueOf(fields?.get(name)));
    return { environment, isolation };
  } catch {
    // The import reports what does not parse.
    return {};
  }
}

/** The requirements for a suite's first import. */
export function initialRequirements(
  file: string,
  written: WrittenSettings,
  config: ConfigSpec,
  { settings }: ProfileSpec,
): HostRequirements {
  return {
    hostEnv: {
      environment:
        settings.environment ?? Object.keys(config.environments).find((name) => name === written.environment),
      agentEnv: {},
      observed: true,
      ownProcess: (settings.isolation ?? written.isolation) === "process",
    },
    sources: { suite: file, modules: [] },
  };
}
