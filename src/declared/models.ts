/** From `"provider/model"` to a model of the AI SDK. Only the client of its dialect is loaded. */
import type { LanguageModel, LanguageModelMiddleware, wrapLanguageModel } from "ai";
import { projectError } from "../base/errors.js";
import { splitModelName } from "../suite/models/helper-models.js";
import {
  AT_OPENAI_VARIABLE,
  apiRoot,
  isAtOpenAi,
  providerFault,
  resolveUpstreams,
  type Upstream,
} from "../suite/models/providers.js";
import type { DeclaredAgentEnv } from "./shared.js";
import type { AgentDefinition } from "./types.js";

/** Given no key, a client would send the one of its own vendor, also to another's server. */
const NO_KEY = "none";

export async function modelOf(
  { model }: AgentDefinition,
  { providers, scriptUrls }: DeclaredAgentEnv,
): Promise<LanguageModel> {
  if (typeof model !== "string") return model as LanguageModel;
  const [provider, id] = splitModelName(model);
  const upstreams = resolveUpstreams(providers, process.env, scriptUrls);
  const fault = providerFault(model, upstreams, true);
  if (fault) throw projectError(fault);
  const upstream = upstreams.find(({ name }) => name === provider) as Upstream;
  // OpenAI's reasoning models take function tools only in Responses, which many compatible servers lack.
  const atOpenAi = isAtOpenAi(upstream) || process.env[AT_OPENAI_VARIABLE]?.split(",").includes(provider);
  if (!atOpenAi || providers[provider]?.dialect) return clientModel(upstream, id);
  const responses = await clientModel({ ...upstream, dialect: "openai-responses" }, id);
  return (await import("ai")).wrapLanguageModel({ model: responses, middleware: CHAT_DEFAULTS });
}

/** Unlike Chat Completions, Responses would store each call at OpenAI, and make a tool's optional arguments required. */
const CHAT_DEFAULTS: LanguageModelMiddleware = {
  specificationVersion: "v3",
  transformParams: async ({ params }) => ({
    ...params,
    tools: params.tools?.map((tool) => (tool.type === "function" ? { ...tool, strict: tool.strict ?? false } : tool)),
    providerOptions: { ...params.providerOptions, openai: { store: false, ...params.providerOptions?.openai } },
  }),
};

async function clientModel(upstream: Upstream, id: string): Promise<ReturnType<typeof wrapLanguageModel>> {
  const { name, dialect, base, keys, headers } = upstream;
  const [variable = "", apiKey = NO_KEY] = [...keys].find(([, key]) => key !== "") ?? [];
  const withQuery: typeof fetch = (url, init) => fetch(`${url}${base.search}`, init);
  const options = { baseURL: base.origin + apiRoot(upstream), headers, fetch: base.search ? withQuery : undefined };
  if (dialect === "anthropic") {
    const key = variable.endsWith("_AUTH_TOKEN") ? { authToken: apiKey } : { apiKey };
    return (await import("@ai-sdk/anthropic")).createAnthropic({ ...options, ...key })(id);
  }
  if (dialect === "gemini")
    return (await import("@ai-sdk/google")).createGoogleGenerativeAI({ ...options, apiKey })(id);
  if (dialect === "ai-sdk") return (await import("ai")).createGateway({ ...options, apiKey })(id);
  if (!dialect.startsWith("openai-")) {
    throw projectError({
      code: "suite.unknown-provider",
      message: `A declared agent cannot name the model "${name}/${id}" as text, since Stillpass holds no client for ${dialect}.`,
      hint: "Give it a model of the AI SDK's provider for that API.",
    });
  }
  const client = (await import("@ai-sdk/openai")).createOpenAI({ ...options, apiKey, name });
  return dialect === "openai-chat" ? client.chat(id) : client.responses(id);
}
