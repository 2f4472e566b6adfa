/** Finds the policy and the providers. Outside a host, they come from `useConfig` or the project's YAML config. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { projectError } from "../base/errors.js";
import { isObject } from "../base/json.js";
import type { Source } from "../suite/files/field-lines.js";
import { findConfig } from "../suite/files/project.js";
import { isYaml, readYamlSource } from "../suite/files/source.js";
import type { CodeRef, ModuleSpec } from "../suite/references.js";
import { NO_POLICY } from "../suite/resolve/profile.js";
import { describe, isCodeRef, lookUp } from "../suite/serialize.js";
import { pathOf } from "./declare.js";
import { withHooks } from "./policy/hooks.js";
import { type DeclaredAgentEnv, type GivenConfig, shared } from "./shared.js";

export async function currentSetting(): Promise<DeclaredAgentEnv> {
  if (shared.hostSetting) return shared.hostSetting();
  shared.config ??= {};
  shared.config.setting ??= await settingOf(shared.config.given);
  return shared.config.setting;
}

async function settingOf(given: GivenConfig | undefined): Promise<DeclaredAgentEnv> {
  const source = await sourceOf(given);
  if (!source) return { policy: NO_POLICY, providers: {} };
  // The rest of a config is for suites, whose files need not be deployed. Nor does a script answer in production.
  const { policy, providers } = isObject(source.value) ? source.value : ({} as Record<string, unknown>);
  const real = Object.entries(providers ?? {}).filter(([, provider]) => provider?.script === undefined);
  const { resolveConfig } = await import("../suite/resolve/config.js");
  const config = resolveConfig({ ...source, value: { policy, providers: Object.fromEntries(real) } });
  const find = async (ref: CodeRef | ModuleSpec): Promise<unknown> =>
    isCodeRef(ref) ? lookUp({ config: given }, ref) : (await import(pathToFileURL(ref.module).href))[ref.export];
  return { policy: await withHooks(config.policy, find), providers: config.providers };
}

async function sourceOf(given: GivenConfig | undefined): Promise<Source | undefined> {
  if (typeof given === "object" && !(given instanceof URL)) {
    const value = describe({ policy: given.policy, providers: given.providers }, "config");
    return { file: findConfig(".") ?? join(process.cwd(), "useConfig()"), value };
  }
  const file = given === undefined ? findConfig(".") : pathOf(given);
  if (file === undefined) return undefined;
  if (isYaml(file)) return readYamlSource(file);
  if (given === undefined && !/\bpolicy\b/.test(await readFile(file, "utf8"))) return undefined;
  throw projectError({
    code: "policy.not-loaded",
    file,
    message: "A config that is code is not read outside `stillpass`, so its policy would not hold.",
    hint: "Import the config where your program starts, and call useConfig(config).",
  });
}
