/** Between a dialect's form on the wire and the one that the gateway's steps see: JSON bodies and server-sent events. */
import { isObject, parseJson, stringifyJson } from "../base/json.js";
import { AWS_EVENT_STREAM, DIALECTS, loadAwsFraming, withoutHeaderFields } from "../wire/index.js";
import { type GatewayCall, readBody, withJson } from "./call.js";
import type { GatewayResponse } from "./messages.js";

export function toProvider(call: GatewayCall): GatewayCall {
  const { conversation, json } = call;
  if (!conversation || !json || !DIALECTS[conversation.dialect].headerFields) return call;
  const { body, headers } = withoutHeaderFields(conversation.dialect, json);
  return { ...withJson(call, body), headers: { ...call.headers, ...headers } };
}

export async function fromProvider(call: GatewayCall, answer: GatewayResponse): Promise<GatewayResponse> {
  const { headers } = answer;
  if (answer.status >= 400 && headers["x-amzn-errortype"]) return withErrorType(answer, headers["x-amzn-errortype"]);
  if (!call.conversation || !headers["content-type"]?.startsWith(AWS_EVENT_STREAM)) return answer;
  const body = (await loadAwsFraming()).toSentEvents(answer.body);
  return { ...answer, headers: { ...headers, "content-type": "text/event-stream" }, body };
}

export async function toClient({ conversation }: GatewayCall, answer: GatewayResponse): Promise<GatewayResponse> {
  const framing = conversation && DIALECTS[conversation.dialect].awsFraming;
  if (!framing || !answer.headers["content-type"]?.includes("event-stream")) return answer;
  const body = (await loadAwsFraming()).toFrames(answer.body, framing === "chunks");
  return { ...answer, headers: { ...answer.headers, "content-type": AWS_EVENT_STREAM }, body };
}

/** AWS names an error in a header, which no cassette keeps. Its clients also read the name from the body. */
async function withErrorType(answer: GatewayResponse, type: string): Promise<GatewayResponse> {
  const bytes = await readBody(answer.body);
  const error = parseJson(bytes.toString());
  const named = isObject(error) && Buffer.from(stringifyJson({ __type: type.split(":")[0], ...error }));
  return { ...answer, body: [named || bytes] };
}
