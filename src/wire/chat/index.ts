/** OpenAI's Chat Completions, which most compatible servers speak too. */

import { isObject } from "../../base/json.js";
import type { Dialect } from "../dialect.js";
import { openAiEmbedder } from "../embeddings.js";
import { chatEditor } from "./edit.js";
import { writeChatMessage } from "./media.js";
import { ChatAssembler } from "./reply.js";
import { readChatRequest } from "./request.js";
import { chatWriter } from "./write.js";

/** OpenAI's reasoning models refuse `max_tokens`, and many compatible servers know nothing else. */
const TAKES_COMPLETION_TOKENS = /^(gpt-([5-9]|\d\d)|o\d)/;

export const chat: Dialect = {
  servesRoute: (route) => route.endsWith("/chat/completions"),
  readRequest: readChatRequest,
  contentFields: ["messages", "tools", "functions"],
  stateFields: ["data_sources", "plugins", "search_parameters"],
  assembler: ChatAssembler,
  writer: chatWriter,
  editor: chatEditor,
  embedder: openAiEmbedder,
  idPrefixes: { reply: "chatcmpl-", call: "call_" },
  deltaPaths:
    /\/choices\/(text|delta\/(content|refusal|reasoning|reasoning_content|audio\/transcript|reasoning_details\/(text|summary)|content\/(thinking\/)?text|(function_call|tool_calls\/function)\/arguments|tool_calls\/custom\/input))$/,

  askForStreamUsage(body) {
    const options = isObject(body.stream_options) ? body.stream_options : {};
    return options.include_usage ? undefined : { ...body, stream_options: { ...options, include_usage: true } };
  },

  writePrompt: (model, { system, messages, temperature, maxOutputTokens }) => ({
    path: "/chat/completions",
    body: {
      model,
      messages: [{ role: "system", content: system }, ...messages.map(writeChatMessage)],
      temperature,
      [TAKES_COMPLETION_TOKENS.test(model) ? "max_completion_tokens" : "max_tokens"]: maxOutputTokens,
    },
  }),
};
