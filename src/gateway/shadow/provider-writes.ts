/** Writes that a provider would make by itself, before the gateway sees any reply. */
import type { CodeIn } from "../../base/codes.js";
import type { Fault } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { AccessSpec } from "../../suite/options/access.js";
import type { DialectName } from "../../wire/index.js";
import { DIALECTS, list, object, objects, readRequest, routeOf, string } from "../../wire/index.js";
import type { GatewayRequest } from "../messages.js";
import { isStubbed } from "./access.js";

/** Kinds of hosted tool that read, or that work in a sandbox made for the conversation. */
const HARMLESS_TOOL =
  /^(web_search|web_fetch|x_search|browser_search|file_search|tool_search|google_search|enterprise_web_search|google_maps|url_context|retrieval|image_generation|code_execution|code_interpreter|programmatic_tool_calling|advisor_|clock|video_read|parallel_ai_search|exa_ai_search|(perplexity|parallel|exa)_search)/;
/** Other vendors accept `require_approval`, and may not ask. */
const ASKS_FOR_APPROVAL = ["openai", "azure"];

const READING_GET = /\/(models|files|vector_stores|conversations|containers|cachedContents|api\/hello)(\/|$)/;
const READING_POST =
  /(\/(embeddings|(embedding|reranking|image)-model|moderations|rerank|count_tokens|input_tokens|responses\/compact|audio\/(speech|transcriptions|translations)|images\/(generations|edits|variations)|vector_stores\/[^/]+\/search)|(:|%3A)(embedContent|batchEmbedContents|countTokens|computeTokens)|\/publishers\/(google\/models\/[^/]+:predict|anthropic\/models\/count-tokens:rawPredict)|\/model\/([^/]*(embed|rerank)[^/]*\/invoke|[^/]+\/count-tokens)|\/guardrail\/[^/]+\/version\/[^/]+\/apply)$/i;
/** What harnesses and SDKs report of themselves. They need no answer. */
export const TELEMETRY = /\/(traces\/ingest|event_logging\/[\w/]+)(\?|$)/;
const CONVERSATION = /\/conversations\/([^/]+)/;

/** Whether a POST to this path only reads or computes, as for embeddings or a token count. */
export function onlyComputes(path: string): boolean {
  return READING_POST.test(routeOf(path));
}

export function startsConversation(call: GatewayRequest): boolean {
  return call.method === "POST" && routeOf(call.path).endsWith("/conversations");
}

/** Why a call that is no conversation may not pass. `own` holds the stored conversations that this attempt started. */
export function refusedCall(
  call: GatewayRequest,
  access: AccessSpec | undefined,
  own: Set<string>,
): string | undefined {
  const { method } = call;
  const route = routeOf(call.path);
  if (method === "HEAD" || method === "OPTIONS" || own.has(CONVERSATION.exec(route)?.[1] ?? "")) return undefined;
  if (method === "GET" ? READING_GET.test(route) : method === "POST" && onlyComputes(route)) return undefined;
  const isListed = (entry: string): boolean =>
    entry.startsWith(`${method} /`) && route.includes(entry.slice(method.length + 1));
  if ([...(access?.readOnly ?? []), ...(access?.allowWrites ?? [])].some(isListed)) return undefined;
  const name = `${method} ${route}`;
  return `a shadow run does not pass ${name}, which may write. If it can do no harm, add "${name}" to allowWrites.`;
}

/** Why a model call may not pass. */
export function refusedRequest(
  { upstream }: GatewayRequest,
  dialect: DialectName,
  body: JsonObject,
  access: AccessSpec | undefined,
  own: Set<string>,
): Fault | undefined {
  const fault = (code: CodeIn<"shadow">, what: string, hint: string): Fault => ({
    code: `shadow.${code}`,
    message: `The agent ${what}, so a shadow run cannot hold back its writes.`,
    hint,
  });
  const mayWrite = (name: string): boolean => isStubbed(access, name);
  for (const { name, calls } of hostedTools(dialect, body, ASKS_FOR_APPROVAL.includes(upstream.name))) {
    if (!mayWrite(name) || (calls && !calls.some(mayWrite))) continue;
    const hint = `If it can do no harm, add "${calls?.find(mayWrite) ?? name}" to readOnly or allowWrites.`;
    return fault("hosted-tool", `gives its model "${name}", which the provider runs`, hint);
  }
  const { repliesLater, storedTools, conversation = "" } = DIALECTS[dialect].providerState?.(body) ?? {};
  if (repliesLater)
    return fault("background", "asks for a reply in the background", "Stream the reply, or leave background out.");
  if (storedTools && mayWrite("prompt")) {
    const hint = 'Send the tools with the request or, if the prompt has no hosted ones, add "prompt" to readOnly.';
    return fault("stored-prompt", "takes its tools from a stored prompt", hint);
  }
  if (conversation === "" || own.has(conversation) || !mayWrite("conversation")) return undefined;
  const hint = 'Start one in the agent or in setup or, if it is no real user\'s, add "conversation" to allowWrites.';
  return fault("stored-conversation", "adds to a stored conversation that the attempt did not start", hint);
}

/**
 * The hosted tools that may write. `calls` names the tools of an MCP server that run unasked, where the request limits
 * them.
 */
function hostedTools(dialect: DialectName, body: JsonObject, asks: boolean): { name: string; calls?: string[] }[] {
  const tools = [...objects(body.tools), ...(DIALECTS[dialect].editor.addedTools?.(body) ?? [])];
  const servers = objects(body.mcp_servers)
    .map(({ name }) => ({ name: string(name) }))
    .filter(({ name }) => !tools.some(({ mcp_server_name }) => mcp_server_name === name));
  const hosted = tools.flatMap((tool) =>
    readRequest(dialect, "", { tools: [tool] })
      .tools.filter(({ hosted, name }) => hosted && !isHarmless(kindOf(tool) || name, tool))
      .map(({ name }) => ({ name, calls: unaskedCalls(tool, asks) })),
  );
  const others = DIALECTS[dialect].providerState?.(body).writingTools ?? [];
  return [...hosted, ...servers, ...others.map((name) => ({ name }))];
}

/** The AI SDK names a provider's tool as `provider.kind`. */
function kindOf({ type, id }: JsonObject): string {
  return string(type).startsWith("provider") ? string(id).replace(/^[^.]*\./, "") : string(type);
}

function isHarmless(kind: string, tool: JsonObject): boolean {
  const { container } = object(tool.args ?? tool);
  // A container that is named exists already, and one with a network can reach out.
  const reachesOut = typeof container === "string" || object(object(container).network_policy).type === "allowlist";
  return HARMLESS_TOOL.test(kind) && !reachesOut;
}

function unaskedCalls(tool: JsonObject, asks: boolean): string[] | undefined {
  if (tool.type === "mcp_toolset") {
    const enabled = Object.entries(object(tool.configs)).filter(([, config]) => object(config).enabled !== false);
    return object(tool.default_config).enabled === false ? enabled.map(([name]) => name) : undefined;
  }
  if (tool.type !== "mcp") return undefined;
  const { require_approval: approval, allowed_tools: allowed } = tool;
  if (asks && (approval ?? "always") === "always") return [];
  const never = object(object(approval).never);
  const names = asks && !never.read_only ? never.tool_names : undefined;
  const limit = names ?? (Array.isArray(allowed) ? allowed : object(allowed).tool_names);
  return list(limit).length > 0 ? list(limit).map(string) : undefined;
}
