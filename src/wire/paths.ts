import { isObject, type JsonObject } from "../base/json.js";
import type { DialectName } from "./types.js";

const GEMINI_METHOD = /(?::|%3A)(?:stream)?generateContent$/i;
const CLAUDE_ON_VERTEX = /\/publishers\/anthropic\/models\/(?!count-tokens)[^/]+(?::|%3A)(?:stream)?rawPredict$/i;
const GOOGLE_MODEL = /(?<=\/)[^/?]+?(?=(?::|%3A)(?:stream)?(?:generateContent|rawPredict))/i;
const AZURE_DEPLOYMENT = /(?<=\/openai\/deployments\/)[^/?]+/;

/** A path without its query and its last slash. */
export const routeOf = (path: string): string => path.replace(/\/?(?:\?.*)?$/s, "");

/** The dialect that a model call to this path would speak. `modelCallDialect` says whether a request is one. */
export function dialectOf(path: string): DialectName | undefined {
  const route = routeOf(path);
  if (route.endsWith("/chat/completions")) return "openai-chat";
  if (route.endsWith("/responses")) return "openai-responses";
  if (route.endsWith("/messages")) return /\/threads\/[^/]+\/messages$/.test(route) ? undefined : "anthropic";
  if (CLAUDE_ON_VERTEX.test(route)) return "anthropic";
  return GEMINI_METHOD.test(route) ? "gemini" : undefined;
}

/**
 * The dialect of a POST that is a model call, or else `undefined`. Other services have `/messages` and `/responses`
 * too, so there the body must be that dialect's. Under a prefix that providers do not use, it must be a complete one.
 */
export function modelCallDialect(path: string, body: unknown): DialectName | undefined {
  const dialect = dialectOf(path);
  if (!dialect || !isObject(body)) return undefined;
  const route = routeOf(path);
  if (!/\/(messages|responses)$/.test(route)) return dialect;
  const { model, messages, input, prompt } = body;
  const isUsualPath = /\/(v1|openai)\/\w+$/.test(route);
  const namesModel = typeof model === "string";
  if (dialect === "anthropic") {
    const hasTurns = Array.isArray(messages) && messages.every((message) => isObject(message) && "role" in message);
    return hasTurns && (isUsualPath || (namesModel && "max_tokens" in body)) ? dialect : undefined;
  }
  const hasInput = typeof input === "string" || Array.isArray(input);
  const isComplete = (namesModel && hasInput) || (isObject(prompt) && "id" in prompt);
  return isComplete || (isUsualPath && (namesModel || hasInput)) ? dialect : undefined;
}

/** Google names the model in the path, and so does Azure, by its deployment. */
export function modelInPath(path: string): string | undefined {
  return (GOOGLE_MODEL.exec(path) ?? AZURE_DEPLOYMENT.exec(path))?.[0].replace("%40", "@");
}

/** The same request for another model. The body that was passed in stays as it is. */
export function withModel(
  dialect: DialectName,
  path: string,
  body: JsonObject,
  model: string,
): { path: string; body: JsonObject } {
  const name = dialect === "gemini" ? model.replace(/^models\//, "") : model;
  const segment = encodeURIComponent(name.toWellFormed());
  if (dialect !== "gemini" && !GOOGLE_MODEL.test(path))
    return { path: path.replace(AZURE_DEPLOYMENT, segment), body: { ...body, model } };
  return {
    path: path.replace(GOOGLE_MODEL, segment),
    body: "model" in body ? { ...body, model: `models/${name}` } : body,
  };
}
