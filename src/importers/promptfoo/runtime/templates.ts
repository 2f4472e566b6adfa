/** Fills in prompts and assertions as promptfoo does, with Nunjucks. */
import nunjucks from "nunjucks";
import { type JsonObject, mapStrings, mapValues, parseJson, stringifyJson } from "../../../base/json.js";

const engine = new nunjucks.Environment([], { autoescape: false }).addFilter("load", (text) => JSON.parse(text));
/** A tag that is opened and never closed, as in a sample of code. */
const OPEN_TAG = /\{%[^%]*$|\{\{[^}]*$|\{#[^#]*$/m;
const MAX_NESTING = 5;

export function hasTemplate(text: string): boolean {
  return /\{[{%#]/.test(text);
}

export function render(template: string, vars: JsonObject): string {
  return hasTemplate(template) ? engine.renderString(template, { env: process.env, ...vars }) : template;
}

/** Variables may name each other. A text loses its last line end, which YAML's blocks add. */
export function resolveVars(vars: JsonObject): JsonObject {
  const expand = (text: string, depth: number): string =>
    text.replace(/\n$/, "").replace(/\{\{\s*(\w+)\s*\}\}/g, (slot, name: string) => {
      return Object.hasOwn(vars, name) && depth < MAX_NESTING ? expand(String(vars[name]), depth + 1) : slot;
    });
  return mapValues(vars, (value) => (typeof value === "string" ? expand(value, 0) : value));
}

/** In a prompt that is JSON, each text is filled in by itself, so that a quote in a variable cannot break it. */
export function renderPrompt(template: string, vars: JsonObject): string {
  const json = parseJson(template);
  if (json !== undefined)
    return stringifyJson(
      mapStrings(json, (text) => render(text, vars)),
      null,
      2,
    );
  const inner = mapValues(vars, (value) => (typeof value === "string" ? renderVar(value, vars) : value));
  return OPEN_TAG.test(template) && !/\{%\s*endraw/.test(template) ? template : render(template, inner);
}

/** A variable is a template too, unless it has a slot that nothing fills. */
function renderVar(text: string, vars: JsonObject): string {
  const names = Array.from(text.matchAll(/\{\{\s*([A-Za-z_]\w*)/g), ([, name]) => name as string);
  const isFilled = names.every((name) => name === "env" || Object.hasOwn(vars, name));
  return isFilled && !OPEN_TAG.test(text) ? render(text, vars) : text;
}
