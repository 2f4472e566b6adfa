/** Lays a profile over a suite's settings, and both over the defaults. */

import type { ConfigSpec, ProfileSpec, ResolvedSettings } from "../manifest.js";
import { type SettingsForm, settingsShape } from "../schema/settings.js";
import { suggest } from "../spelling.js";
import type { Faults, FieldLocation } from "./faults.js";

type Overrides = ProfileSpec["settings"];

export const DEFAULTS: ResolvedSettings = {
  cascade: "stop-at-first-failure",
  repeats: 3,
  regression: { maxDropPoints: 5, confidence: 0.95, maxCostRise: 0.25, maxLatencyRise: 0.5, maxConsistencyDrop: 0.1 },
  timeoutMs: 300_000,
  maxModelCalls: 100,
  concurrency: 8,
  isolation: "exclusive",
  prices: {},
};

function given(settings: object): [string, unknown][] {
  return Object.entries(settings).filter(([, value]) => value !== undefined);
}

/** The settings among the fields of a suite or a profile. */
export function overridesIn(form: SettingsForm): Overrides {
  const settings = given(form).filter(([key]) => key in settingsShape);
  return Object.fromEntries(settings.map(([key, value]) => [key === "timeout" ? "timeoutMs" : key, value]));
}

export function resolveSettings(config: ConfigSpec, suite: Overrides, profile: Overrides): ResolvedSettings {
  return {
    ...DEFAULTS,
    ...suite,
    ...Object.fromEntries(given(profile)),
    regression: { ...DEFAULTS.regression, ...suite.regression, ...profile.regression },
    prices: { ...config.prices, ...suite.prices, ...profile.prices },
  };
}

/** The entry of the config that a field names. */
export function findNamed<Entry>(
  what: "agent" | "environment",
  entries: Record<string, Entry>,
  name: string,
  place: FieldLocation,
  faults: Faults,
): Entry | undefined {
  if (Object.hasOwn(entries, name)) return entries[name];
  const isPath = what === "agent" && /[./: ]/.test(name);
  const hint = isPath
    ? "Name code as { module: path/to/agent.py, export: answer }, { command } or { url }."
    : suggest(name, Object.keys(entries));
  faults.add(place, `unknown-${what}`, `is "${name}", which is not among the config's \`${what}s\`.`, hint);
  return undefined;
}
