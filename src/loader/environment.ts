/** The variables that the user's code runs with. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { projectError, usageError } from "../base/errors.js";
import { Masker } from "../base/mask.js";
import { MIN_KEY_LENGTH, secretsInUrls, secretsInVariable } from "../base/secrets.js";
import { messageOf } from "../base/text.js";
import { expand, overlay, VARIABLE, type Variables } from "../base/variables.js";
import { foldersUpToRepository } from "../suite/files/project.js";
import { decodeText } from "../suite/files/source.js";
import type { AgentSpec, ConfigSpec } from "../suite/manifest.js";
import { REGION_VARIABLES } from "../suite/models/aws.js";
import { providerVariables, resolveUpstreams, type Upstream } from "../suite/models/providers.js";
import type { Provider } from "../suite/options/config.js";
import { listKnown } from "../suite/spelling.js";
import type { UrlAgent } from "../suite/types.js";

/** A chosen environment outranks the shell. Without one, `.env` only fills in providers' settings that the shell lacks. */
export function variablesFor(
  root: string,
  config: ConfigSpec,
  providers: Record<string, Provider>,
  name: string | undefined,
): Variables {
  if (name === undefined) {
    const dotEnv = Object.assign({}, ...envFilesAbove(root, ".env"));
    const wanted = providerVariables(providers).filter((variable) => dotEnv[variable] && !process.env[variable]);
    return { ...process.env, ...Object.fromEntries(wanted.map((variable) => [variable, dotEnv[variable]])) };
  }
  const environment = Object.hasOwn(config.environments, name) ? config.environments[name] : undefined;
  if (!environment) {
    const hint = listKnown(Object.keys(config.environments));
    throw usageError("config.unknown-environment", `The config has no environment "${name}".`, {
      file: config.file,
      hint,
    });
  }
  return overlay(Object.assign({ ...process.env }, ...environment.envFiles.map(readEnvFile)), environment.env);
}

/** For Stillpass's own settings, such as its database. The agent gets none of them from `.env`. */
export function ownVariables(root: string): Variables {
  return Object.assign({}, ...envFilesAbove(root, ".env"), process.env);
}

/** The keys that are set, and the base URLs that a provider would be missing or unobserved without. */
export function variablesInUse(upstreams: readonly Upstream[], env: Variables): string[] {
  return upstreams.flatMap(({ hiddenEnvs, baseUrlEnvs, home }) => [
    ...hiddenEnvs,
    ...(home && hiddenEnvs.length > 0 ? [] : baseUrlEnvs.filter((name) => env[name])),
  ]);
}

/** A replay calls no provider, but clients still want the keys and base URLs that were set when it was recorded. */
export function withRecordedVariables(env: Variables, names: string[] = []): Variables {
  const standIn = (name: string): string => (/_(KEY|TOKEN)(_|$)/.test(name) ? "replay" : "http://replay.invalid/v1");
  const ownRegion = REGION_VARIABLES.map((name) => env[name]).find(Boolean);
  const recorded = names.map((entry) => {
    const [name = "", region] = entry.split("=");
    return [name, env[name] || (region ? (ownRegion ?? region) : standIn(name))];
  });
  return { ...env, ...Object.fromEntries(recorded) };
}

/** Where nothing calls a provider from this machine, a client must merely be able to start. */
export function withDummyKeys(env: Variables, providers: Record<string, Provider>): Variables {
  return withRecordedVariables(
    env,
    resolveUpstreams(providers, env).flatMap(({ keyEnvs }) => keyEnvs),
  );
}

export function withVariables(agent: AgentSpec, env: Variables, masker: Masker): AgentSpec {
  if (agent.kind === "url") return expanded(agent, env, masker);
  return agent.kind === "command" && agent.server ? { ...agent, server: expanded(agent.server, env, masker) } : agent;
}

/** What a header takes from a variable is taken to be a secret. */
function expanded<Agent extends UrlAgent>(agent: Agent, env: Variables, masker: Masker): Agent {
  for (const [name, value] of Object.entries(agent.headers ?? {})) {
    const taken = [...value.matchAll(VARIABLE)].map(([, variable = ""]) => env[variable] ?? "");
    const written = /authorization|key|token/i.test(name) ? [expand(value, env).replace(/^\w+ /, "")] : [];
    for (const secret of [...taken, ...written]) if (secret.length >= MIN_KEY_LENGTH) masker.add(secret);
  }
  const headers = Object.entries(agent.headers ?? {}).map(([name, value]) => [name.toLowerCase(), expand(value, env)]);
  const url = expand(agent.url, env);
  for (const secret of secretsInUrls(url)) masker.add(secret);
  return { ...agent, url, headers: Object.fromEntries(headers) };
}

/** With the texts and patterns of the config's `masks`. */
export function maskerFor({ masks }: ConfigSpec): Masker {
  return new Masker({
    literals: masks.filter((mask) => typeof mask === "string"),
    patterns: masks.flatMap((mask) => (typeof mask === "object" && "$regex" in mask ? [mask] : [])),
  });
}

/**
 * Providers' keys, the variables that `masks` names, any other that is named like a secret, and secrets in URLs.
 * The package's own files count though they are not applied, as many agents load them by themselves.
 */
export function maskSecrets(
  masker: Masker,
  root: string,
  env: Variables,
  config: ConfigSpec,
  upstreams: readonly Pick<Upstream, "keyEnvs">[],
): void {
  const keyEnvs = new Set(upstreams.flatMap((upstream) => upstream.keyEnvs));
  const named = new Set(config.masks.map((mask) => typeof mask === "object" && "env" in mask && mask.env));
  const sources = [env, ...envFilesAbove(root, ".env"), ...envFilesAbove(root, ".env.local")];
  for (const [name, value = ""] of sources.flatMap((source) => Object.entries(source))) {
    if (named.has(name) || (keyEnvs.has(name) && value.length >= MIN_KEY_LENGTH)) masker.add(value);
    for (const secret of secretsInVariable(name, value)) masker.add(secret);
  }
}

/** From the repository's root down to the package. `.env` is also a usual name for a Python environment's folder. */
function envFilesAbove(root: string, name: string): Variables[] {
  const files = foldersUpToRepository(root).map((folder) => join(folder, name));
  return files
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isDirectory() === false)
    .reverse()
    .map(readEnvFile);
}

function readEnvFile(file: string): Variables {
  try {
    return parse(decodeText(readFileSync(file)));
  } catch (thrown) {
    throw projectError({
      code: "config.env-file",
      file,
      message: `The file cannot be read: ${messageOf(thrown)}.`,
      hint: "Save it as UTF-8.",
    });
  }
}
