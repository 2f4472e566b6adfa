/** The route of judges and simulated users: Stillpass's own requests, sent as an agent's would be. */
import { parseJson, stringifyJson } from "../base/json.js";
import { splitModelName } from "../suite/models/helper-models.js";
import { apiRoot, type Upstream } from "../suite/models/providers.js";
import type { DialectName, HelperAnswer, HelperQuestion } from "../wire/index.js";
import { DIALECTS, NO_REPLY, object, writePrompt } from "../wire/index.js";
import { type IncomingRequest, type ResponseSink, replyIn } from "./call.js";
import { routeTo } from "./routing.js";

/** The provider is known to exist, since a suite's models are checked when it is loaded. */
export function helperRequest(
  upstreams: readonly Upstream[],
  name: string,
  prompt: HelperQuestion,
): Omit<IncomingRequest, "session"> {
  const [provider, model] = splitModelName(name);
  const upstream = upstreams.find((candidate) => candidate.name === provider) as Upstream;
  const { dialect, keys } = upstream;
  const [placeholder] = [...keys].find(([, key]) => key !== "") ?? [];
  const { path, headers, body } = writePrompt(dialect, model, prompt, placeholder);
  if (placeholder?.endsWith("_AUTH_TOKEN")) {
    headers.authorization = `Bearer ${placeholder}`;
    delete headers["x-api-key"];
  }

  return {
    ...routeTo(upstream, apiRoot(upstream) + path),
    method: "POST",
    headers: { ...headers, ...upstream.headers },
    body: Buffer.from(stringifyJson(body)),
  };
}

export async function readHelperReply(
  dialect: DialectName,
  serve: (sink: ResponseSink) => Promise<void>,
  isEmbedding = false,
): Promise<HelperAnswer> {
  let head = { status: 0, headers: {} };
  const pieces: Uint8Array[] = [];
  await serve({
    head(status, headers) {
      head = { status, headers };
    },
    data: (piece) => void pieces.push(piece),
    end() {},
    break() {},
  });
  const body = Buffer.concat(pieces);
  if (!isEmbedding || head.status !== 200) return replyIn(dialect, head, body);
  return { ...NO_REPLY, vectors: DIALECTS[dialect].embedder?.read(object(parseJson(body.toString()))) };
}
