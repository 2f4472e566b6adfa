import { DIALECTS, type Field, object, routeOf } from "../../wire/index.js";
import type { GatewayRequest } from "../messages.js";
import { onlyComputes } from "../shadow/provider-writes.js";

const STORED_FILE =
  /"(file_id|file_?[uU]ri)":\s*"|"data":\s*"file-|"(uri|url|data)":\s*"(s3:|gs:|https:\/\/generativelanguage\.)/;
/** Bedrock takes a stored prompt in the model's place, and InvokeModel names a guardrail in a header. */
const STORED_PROMPT = /^arn:.*:prompt\//;
const GUARDRAIL_HEADER = "x-amzn-bedrock-guardrailidentifier";
const STATELESS_GET = /\/(models(\/[^/]+)?|api\/hello)$/;

/**
 * Whether the reply depends on more than the request, or the call leaves something at the provider.
 * `isOwnReply` tells the ids of the attempt's own replies, which a later run can write out.
 */
export function usesProviderState(call: GatewayRequest, isOwnReply: (id: string) => boolean): boolean {
  const { conversation, json, method, path, body } = call;
  if (!conversation || !json)
    return method === "GET" ? !STATELESS_GET.test(routeOf(path)) : !onlyComputes(path) || /vector_stores/.test(path);
  const { stateFields = [], withStoredHistory } = DIALECTS[conversation.dialect];
  const { model, tools, previousId } = conversation.request;
  return (
    tools.some(({ hosted }) => hosted) ||
    stateFields.some((field) => field.split(".").reduce<Field>((at, key) => object(at)[key], json)) ||
    (previousId !== undefined && !(withStoredHistory && isOwnReply(previousId))) ||
    STORED_PROMPT.test(model) ||
    GUARDRAIL_HEADER in call.headers ||
    STORED_FILE.test(body.toString("latin1"))
  );
}
