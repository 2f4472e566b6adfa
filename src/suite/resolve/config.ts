/** Validates the project's config, and resolves its paths. */
import { isObject, mapValues } from "../../base/json.js";
import type { Source } from "../files/field-lines.js";
import { findModule, pathFrom } from "../files/paths.js";
import type { ConfigSpec } from "../manifest.js";
import type { Provider } from "../options/config.js";
import { configSchema } from "../schema/config.js";
import { resolveAgent } from "./callables.js";
import { Faults, type FieldLocation, inside, rootOf } from "./faults.js";
import { resolvePolicy } from "./policy.js";
import { findNamed, overridesIn } from "./settings.js";
import { validFields } from "./validate.js";

export function resolveConfig(source: Source): ConfigSpec {
  const faults = new Faults();
  const root = rootOf(source, "config");
  if (source.value === undefined) {
    faults.add(root, "invalid", "has no default export.", "Write `export default defineConfig({ ... })`.");
  }
  // In YAML, a key whose entries are all commented out is null, and so is a file of nothing but comments.
  const written = isObject(source.value)
    ? Object.fromEntries(Object.entries(source.value).filter(([, value]) => value !== null))
    : (source.value ?? {});
  const form = validFields(configSchema, written, root, faults);
  const environments = mapValues(form.environments, ({ envFile = [], env = {} }) => ({
    envFiles: envFile.map((file) => pathFrom(root, file)),
    env,
  }));
  const { replay, policy, compare, ...asWritten } = form;
  const paths = (written: string[] = []): string[] => written.map((path) => pathFrom(root, path));
  const config: ConfigSpec = {
    ...asWritten,
    file: source.file,
    agents: mapValues(form.agents, (agent, name) => ({
      ...resolveAgent(agent, inside(root, "agents", name), faults),
      name,
    })),
    providers: resolveProviders(form.providers, root, faults),
    environments,
    profiles: mapValues(form.profiles, (profile, name) => {
      const place = inside(root, "profiles", name);
      const { environment, models = {}, env = {}, providers } = profile;
      if (environment) findNamed("environment", environments, environment, inside(place, "environment"), faults);
      return { settings: overridesIn(profile), models, env, providers: resolveProviders(providers, place, faults) };
    }),
    ...(policy && { policy: resolvePolicy(policy, inside(root, "policy"), faults) }),
    ...(compare && { compare: { ...compare, copy: paths(compare.copy), link: paths(compare.link) } }),
    prices: form.prices ?? {},
    masks: form.masks ?? [],
    replayIgnore: replay?.ignore ?? [],
  };
  if (faults.count > 0) throw faults.toError();
  return config;
}

function resolveProviders(
  providers: Record<string, Provider> | undefined,
  holder: FieldLocation,
  faults: Faults,
): Record<string, Provider> {
  return mapValues(providers, (provider, name) => {
    if (provider.script === undefined) return provider;
    return { ...provider, script: findModule(provider.script, inside(holder, "providers", name, "script"), faults) };
  });
}
