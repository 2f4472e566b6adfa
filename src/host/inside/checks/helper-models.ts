/** Judges and simulated users, with the models that they ask. Loaded only by suites that have one. */
import { SYSTEM_CLOCK } from "../../../base/clock.js";
import { isObject } from "../../../base/json.js";
import { messageOf } from "../../../base/text.js";
import type { AskModel, HelperReply } from "../../../checks/ask.js";
import type { HeaderMap } from "../../../gateway/index.js";
import { withRetries } from "../../../gateway/index.js";
import type { SdkModel } from "../../../suite/helper-model.js";
import type { HelperModelSpec } from "../../../suite/manifest.js";
import type { HelperQuestion, Prompt } from "../../../wire/index.js";
import { httpError, sdkParts } from "../../../wire/index.js";
import type { AttemptContext } from "../attempt/context.js";
import type { PreparedSuite } from "../prepared-suite.js";

export { runJudge } from "../../../checks/judge/judge.js";
export { nextUserMessage } from "../../../checks/simulated-user.js";

export function modelOf(
  { connection, code }: PreparedSuite,
  attempt: AttemptContext,
  { model, temperature, maxOutputTokens }: HelperModelSpec,
): AskModel {
  const once: AskModel = (asked) => {
    const prompt = { ...asked, temperature, maxOutputTokens };
    if (typeof model !== "string")
      return askSdkModel(code.lookUp({ $code: model.$model, source: "" }) as SdkModel, prompt, attempt.signal);
    return askRunner(connection, attempt, model, prompt);
  };
  return (asked) => withRetries(() => once(asked), SYSTEM_CLOCK.sleep);
}

export function embedderOf(
  { connection }: PreparedSuite,
  attempt: AttemptContext,
  model: string,
): (texts: string[]) => Promise<HelperReply> {
  return (embed) => withRetries(() => askRunner(connection, attempt, model, { embed }), SYSTEM_CLOCK.sleep);
}

function askRunner(
  { channel }: PreparedSuite["connection"],
  attempt: AttemptContext,
  model: string,
  prompt: HelperQuestion,
): Promise<HelperReply> {
  return new Promise((resolve) => {
    attempt.onSaid = resolve;
    channel.send({ type: "ask", attempt: attempt.order.id, model, prompt });
  });
}

/** Through the interface that the AI SDK's providers implement, so any version of the SDK will do. Its `fetch` is the shim. */
async function askSdkModel(
  model: SdkModel,
  { system, messages, ...sampling }: Prompt,
  abortSignal: AbortSignal,
): Promise<HelperReply> {
  const prompt = [
    { role: "system", content: system },
    ...messages.map((message) => ({ role: message.role, content: sdkParts(message) })),
  ];
  try {
    const { content, finishReason } = await model.doGenerate({ prompt, ...sampling, abortSignal });
    const text = (content as { type: string; text?: string }[])
      .flatMap((part) => (part.type === "text" ? part.text : []))
      .join("");
    const reason = isObject(finishReason) ? finishReason.unified : finishReason;
    return { text, finish: reason === "length" ? "length" : reason === "content-filter" ? "filtered" : "stop" };
  } catch (thrown) {
    const { isRetryable, statusCode, responseHeaders, responseBody } = Object(thrown) as {
      isRetryable?: boolean;
      statusCode?: number;
      responseHeaders?: HeaderMap;
      responseBody?: string;
    };
    const message = messageOf(thrown);
    if (statusCode !== undefined && statusCode >= 300)
      return { text: "", error: httpError(statusCode, responseBody || message, responseHeaders) };
    // A success that the SDK could not read is the provider's fault too.
    return { text: "", error: { kind: isRetryable || statusCode ? "outage" : "request", message } };
  }
}
