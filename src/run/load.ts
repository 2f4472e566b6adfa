/** Loads a suite, in a host that can go on to run its attempts. */
import { readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { hashOf } from "../base/hash.js";
import { canonicalJson } from "../base/json.js";
import { Masker } from "../base/mask.js";
import type { Charge } from "../gateway/meter.js";
import { resolveUpstreams, type Variables } from "../gateway/providers.js";
import { type Bundle, compile } from "../host/compile.js";
import type { Host } from "../host/host.js";
import type { Launcher } from "../host/launcher.js";
import { prepare } from "../host/pool.js";
import type { AgentSpec, Callable, ConfigSpec, ProfileSpec, SuiteSpec } from "../suite/manifest.js";
import { SCRIPT } from "../suite/paths.js";
import { resolveProfile } from "../suite/profile.js";
import { findConfig, findRoot } from "../suite/project.js";
import { readYamlSource, type Source } from "../suite/source.js";
import { maskSecrets, overlay, variablesFor, withVariables } from "./environment.js";
import { asLoadFault, idleOccupancy, isYaml, type Workspace } from "./workspace.js";

export interface LoadOptions {
  /** The project's root, for a suite that lies in no package. */
  root: string;
  env?: string;
  profile?: string;
  /** `false` refuses the model calls that imports make. */
  mayCall: boolean;
}

export interface LoadedSuite {
  spec: SuiteSpec;
  /** The root of the suite's package, and the hosts' working folder. */
  folder: string;
  profile: ProfileSpec;
  env: Variables;
  masker: Masker;
  scripted: string[];
  configHash: string;
  launcher: Launcher;
  bundle: Bundle | undefined;
  /** Prepared for attempts. Missing once it has been let go. */
  firstHost: Host | undefined;
  /** What its imports spent. */
  charges: Charge[];
}

/** What must be known before a suite is imported, and yet is said in the suite. */
interface Needs {
  environment: string | undefined;
  agentEnv: Record<string, string>;
  observed: boolean;
  ownProcess: boolean;
  modules: string[];
  /** The agent is a function in the config. */
  configCode: boolean;
}

/** The first import works on a guess. If the suite turns out to need something else, it is imported once more. */
export async function loadSuite(workspace: Workspace, file: string, options: LoadOptions): Promise<LoadedSuite> {
  const outside = relative(options.root, file).startsWith("..");
  const folder = findRoot(dirname(file), outside ? dirname(file) : options.root);
  const config = await workspace.config(findConfig(folder));
  const chosen = resolveProfile(config, options.profile);
  const profile =
    options.env === undefined ? chosen : { ...chosen, settings: { ...chosen.settings, environment: options.env } };
  const masker = new Masker({
    literals: config.masks.filter((mask) => typeof mask === "string"),
    patterns: config.masks.flatMap((mask) => (typeof mask === "object" && "$regex" in mask ? [mask] : [])),
  });
  const providers = { ...config.providers, ...profile.providers };
  const charges: Charge[] = [];

  const settle = async (needs: Needs): Promise<{ env: Variables; launcher: Launcher }> => {
    const env = overlay(
      overlay(variablesFor(folder, config, providers, needs.environment), profile.env),
      needs.agentEnv,
    );
    const upstreams = resolveUpstreams(providers, env, await workspace.scriptUrls(providers, folder, env));
    maskSecrets(masker, env, config, upstreams);
    return {
      env,
      launcher: workspace.launcher({ cwd: folder, env, upstreams: needs.observed ? upstreams : undefined }, masker),
    };
  };
  const start = async (
    needs: Needs,
    { env, launcher }: { env: Variables; launcher: Launcher },
  ): Promise<[Bundle | undefined, Host]> => {
    if (!needs.ownProcess) launcher.warmUp();
    const sources = {
      suite: isYaml(file) ? undefined : file,
      config: needs.configCode ? config.file : undefined,
      modules: needs.modules,
    };
    const empty = !sources.suite && !sources.config && sources.modules.length === 0;
    const bundle = empty ? undefined : await compile(sources, folder, workspace.switchboard.scratch);
    const occupancy = idleOccupancy(options.mayCall ? { env, masker, config, charges } : undefined);
    return [bundle, launcher.start(bundle?.file, occupancy, needs.ownProcess)];
  };
  const resolve = async (source: Promise<Source>): Promise<SuiteSpec> => {
    // The validator loads while the host imports the suite.
    const [{ resolveSuite }, read] = await Promise.all([import("../suite/resolve.js"), source]);
    const { suite, warnings } = await resolveSuite(read, { config, profile, mask: masker.text });
    for (const warning of warnings) workspace.warn(warning);
    // A persistent process cannot say which attempt a call belongs to.
    const alone = suite.agent.kind === "command" && suite.agent.persistent && suite.settings.isolation === "shared";
    return alone ? { ...suite, settings: { ...suite.settings, isolation: "exclusive" } } : suite;
  };
  const describe = async (host: Host): Promise<Source> => ({
    file,
    value: await host.ask({ type: "describe", root: "suite" }),
  });

  const guess = guessNeeds(file, config, profile);
  let site = await settle(guess);
  try {
    let [bundle, host] = isYaml(file) ? [undefined, undefined] : await start(guess, site);
    if (!host) site.launcher.warmUp();
    let spec = await resolve(host ? describe(host) : readYamlSource(file));
    const needs = needsOf(spec);
    if (!host || canonicalJson(needs) !== canonicalJson(guess)) {
      const sameSite =
        canonicalJson([needs.environment, needs.agentEnv, needs.observed]) ===
        canonicalJson([guess.environment, {}, guess.observed]);
      if (host) site.launcher.stop(host);
      if (!sameSite) site.launcher.close();
      if (!sameSite) site = await settle(needs);
      [bundle, host] = await start(needs, site);
      if (!sameSite && !isYaml(file)) spec = await resolve(describe(host));
    }
    const configHash = configHashOf(spec.agent, folder, bundle, profile);
    spec = { ...spec, agent: withVariables(spec.agent, site.env, masker) };
    await prepare(host, spec, masker);
    const scripted = Object.keys(providers).filter((name) => providers[name]?.script !== undefined);
    return { spec, folder, profile, masker, scripted, configHash, bundle, firstHost: host, charges, ...site };
  } catch (thrown) {
    site.launcher.close();
    throw asLoadFault(thrown, "suite", file, masker);
  }
}

function needsOf({ agent, settings, setup, teardown, checks, cases }: SuiteSpec): Needs {
  const callables: (Callable | undefined)[] = [agent.kind === "code" ? agent.code : undefined, setup, teardown];
  for (const holder of [{ checks }, ...cases]) for (const { run } of holder.checks ?? []) callables.push(run);
  return {
    environment: settings.environment,
    agentEnv: agent.kind === "command" ? agent.env : {},
    observed: agent.gateway,
    ownProcess: settings.isolation === "process",
    modules: [...new Set(callables.flatMap((callable) => (callable && "module" in callable ? callable.module : [])))],
    configCode: callables.some((callable) => callable && "$code" in callable && callable.$code[0] === "config"),
  };
}

/** An import may fail without its environment, or in a thread, so these are looked for in the suite's text. */
function guessNeeds(file: string, config: ConfigSpec, profile: ProfileSpec): Needs {
  const text = isYaml(file) ? "" : readFileSync(file, "utf8");
  const said = (key: string): string | undefined =>
    new RegExp(`\\b${key}["']?\\s*:\\s*["'\`]([^"'\`]+)`).exec(text)?.[1];
  const environment = Object.keys(config.environments).find((name) => name === said("environment"));
  return {
    environment: profile.settings.environment ?? environment,
    agentEnv: {},
    observed: true,
    ownProcess: (profile.settings.isolation ?? said("isolation")) === "process",
    modules: [],
    configCode: false,
  };
}

function configHashOf(agent: AgentSpec, folder: string, bundle: Bundle | undefined, profile: ProfileSpec): string {
  const scripts =
    agent.kind === "command"
      ? agent.command.filter((argument) => argument.startsWith(folder) && SCRIPT.test(argument))
      : [];
  const code = [
    ...(bundle?.inputs.values() ?? []),
    ...scripts.map((script) => hashOf(readFileSync(script, "utf8"))),
  ].sort();
  return hashOf([canonicalJson([agent, profile]).replaceAll(folder, ""), code]);
}
