/** Calls a model through the gateway, with the parameters that the promptfoo config gave it. */
import { parse } from "yaml";
import { projectError } from "../../../base/errors.js";
import {
  asText,
  isObject,
  type Json,
  type JsonObject,
  mapStrings,
  parseJson,
  stringifyJson,
} from "../../../base/json.js";
import { shared } from "../../../declared/shared.js";
import { splitModelName } from "../../../suite/models/helper-models.js";
import { apiRoot, providerFault, resolveUpstreams, type Upstream } from "../../../suite/models/providers.js";
import {
  contentText,
  DIALECTS,
  type DialectName,
  type HelperAnswer,
  type HelperQuestion,
  object,
  replyReader,
  writePrompt,
} from "../../../wire/index.js";
import { render } from "./templates.js";

export interface PromptProvider {
  /** `"provider/model"`, or `"echo"` for one that answers with the prompt. */
  model: string;
  /** Default: the provider's. */
  dialect?: DialectName;
  /** Fields of the request's body, as the provider's API names them. */
  parameters?: JsonObject;
  /** JavaScript that makes the answer from `output`. */
  transform?: unknown;
}

type ChatMessage = { role: string; content: Json; parts?: Json };

/** `change` gives the body that is sent in place of the one for the question. */
export async function callModel(
  { model: template, dialect: chosen }: PromptProvider,
  question: HelperQuestion,
  change: (body: JsonObject, dialect: DialectName) => JsonObject = (body) => body,
  signal?: AbortSignal,
): Promise<HelperAnswer> {
  const model = render(template, {});
  const [provider, id] = splitModelName(model);
  const { providers = {}, scriptUrls } = shared.hostSetting?.() ?? {};
  const upstreams = resolveUpstreams(providers, process.env, scriptUrls);
  const fault = providerFault(model, upstreams, true);
  if (fault) throw projectError(fault);
  const upstream = upstreams.find(({ name }) => name === provider) as Upstream;
  const dialect = chosen ?? upstream.dialect;
  const { path, headers, body } = writePrompt(dialect, id, question, [...upstream.keys.values()].find(Boolean));
  const response = await fetch(upstream.base.origin + apiRoot(upstream) + path + upstream.base.search, {
    method: "POST",
    headers: { ...upstream.headers, ...headers },
    body: stringifyJson(change(body, dialect)),
    signal,
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  if ("embed" in question && response.ok) {
    const vectors = DIALECTS[dialect].embedder?.read(object(parseJson(bytes.toString())));
    return { text: "", toolCalls: [], usage: null, vectors };
  }
  const reader = replyReader(dialect, {
    status: response.status,
    contentType: response.headers.get("content-type") ?? "",
    headers: Object.fromEntries(response.headers),
  });
  reader.push(bytes);
  return reader.reply();
}

/** The model's text or, as promptfoo gives them, its tool calls or the object that a JSON Schema asked for. */
export async function complete(
  provider: PromptProvider,
  prompt: string,
  vars: JsonObject,
  signal: AbortSignal,
): Promise<Json> {
  if (provider.model === "echo") return prompt;
  const parameters = mapStrings(provider.parameters ?? {}, (text) => render(text, vars));
  const bodyFor = ({ model }: JsonObject, dialect: DialectName): JsonObject => ({
    ...(model !== undefined && { model }),
    ...conversationFields(dialect, messagesIn(prompt), prompt),
    ...parameters,
  });
  const { text, toolCalls, error } = await callModel(provider, { system: "", messages: [] }, bodyFor, signal);
  if (error) throw new Error(`${provider.model} answered ${error.status ?? "with an error"}: ${error.message}`);
  const calls = toolCalls.map(({ id = "", name, args }) => ({
    id,
    type: "function",
    function: { name, arguments: asText(args) },
  }));
  if (calls.length > 0) return text ? { role: "assistant", content: text, tool_calls: calls } : calls;
  return object(parameters.response_format).type === "json_schema" ? (parseJson(text) ?? text) : text;
}

/** `undefined` for a prompt that is no list of messages in JSON or YAML. */
function messagesIn(prompt: string): ChatMessage[] | undefined {
  const list: unknown = prompt.trimStart().startsWith("- role:") ? parse(prompt) : parseJson(prompt);
  const isChat = Array.isArray(list) && list.length > 0 && list.every((item) => isObject(item) && "role" in item);
  return isChat ? list : undefined;
}

/** For Anthropic, promptfoo trims each line, drops blank ones, and starts a message at `user:` or `assistant:`. */
function messagesInLines(prompt: string): ChatMessage[] {
  let system: string | undefined;
  const turns: { role: string; content: string }[] = [];
  for (const line of prompt.split("\n").flatMap((text) => text.trim() || [])) {
    const [, role, content = line] = /^(system|user|assistant):\s*(.*)/s.exec(line) ?? [];
    const last = turns.at(-1);
    if (role === "system") system = content;
    else if (role || !last) turns.push({ role: role ?? "user", content });
    else last.content += `\n${content}`;
  }
  return system === undefined ? turns : [{ role: "system", content: system }, ...turns];
}

function conversationFields(dialect: DialectName, given: ChatMessage[] | undefined, prompt: string): JsonObject {
  if (dialect === "openai-responses") return { input: given ?? prompt };
  const messages = given ?? (dialect === "anthropic" ? messagesInLines(prompt) : [{ role: "user", content: prompt }]);
  if (dialect === "openai-chat") return { messages };
  const system = messages.flatMap(({ role, content }) => (isSystem(role) ? { text: contentText(content) } : []));
  const turns = messages.filter(({ role }) => !isSystem(role));
  if (dialect === "anthropic")
    return {
      messages: turns,
      ...(system.length > 0 && { system: system.map(({ text }) => ({ type: "text", text })) }),
    };
  const contents = turns.map(({ role, content, parts }) => ({
    role: role === "assistant" ? "model" : role,
    parts: parts ?? [{ text: textOnly(content) }],
  }));
  return { contents, ...(system.length > 0 && { systemInstruction: { parts: system } }) };
}

const isSystem = (role: string): boolean => role === "system" || role === "developer";

function textOnly(content: Json): string {
  if (Array.isArray(content) && content.some((part) => object(part).type !== "text"))
    throw new Error("A message for Gemini that holds more than text must be written with Gemini's `parts`.");
  return contentText(content);
}
