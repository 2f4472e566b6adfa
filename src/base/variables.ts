import { projectError } from "./errors.js";
import { mapValues } from "./json.js";

export type Variables = Record<string, string | undefined>;

export const VARIABLE = /\$\{(\w+)\}/g;

/** Adds variables, whose values may hold `${OTHER}`. */
export function overlay(env: Variables, more: Record<string, string>): Variables {
  return { ...env, ...mapValues(more, (value) => expand(value, env)) };
}

export function expand(text: string, env: Variables): string {
  return text.replace(VARIABLE, (_match, name: string) => {
    const value = env[name];
    if (value !== undefined) return value;
    const hint = "Set it in the shell, or in one of the config's environments and choose that with --env.";
    throw projectError({ code: "config.missing-variable", message: `The variable ${name} is not set.`, hint });
  });
}
