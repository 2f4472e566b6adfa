/** The protocol of Vercel's AI Gateway, to which the AI SDK sends a model that is named by a string. */
import type { Dialect } from "../dialect.js";
import { without } from "../editor.js";
import { object, objects, string } from "../fields.js";
import { dataUrlOf, partsOf } from "../media.js";
import { aiSdkEditor } from "./edit.js";
import { AiSdkAssembler } from "./reply.js";
import { readAiSdkRequest } from "./request.js";
import { aiSdkWriter } from "./write.js";

export const aiSdk: Dialect = {
  servesRoute: (route) => route.endsWith("/language-model"),
  isModelCall: ({ prompt }) => Array.isArray(prompt),
  apiVersionPath: "/v3/ai",
  headerFields: { model: "ai-language-model-id", stream: "ai-language-model-streaming" },
  readRequest: readAiSdkRequest,
  // The SDK repeats its user agent in the body.
  normalizeRequest: (request) => without(request, "headers"),
  contentFields: ["prompt", "tools", "headers"],
  stateFields: ["google.cachedContent", "anthropic.container", "anthropic.mcpServers"].map(
    (option) => `providerOptions.${option}`,
  ),
  // OpenAI's provider sends such a part back as a reference to the item that OpenAI has stored.
  keepsPartOfReply: (body) => /"itemId": ?"/.test(body),
  assembler: AiSdkAssembler,
  writer: aiSdkWriter,
  editor: aiSdkEditor,
  idPrefixes: { reply: "gen_", call: "call_" },
  deltaPaths: /^(text|reasoning|tool-input)-delta\/delta$/,
  deltaIds: ["id"],

  providerState({ providerOptions }) {
    const { openai, anthropic } = object(providerOptions);
    return {
      conversation: string(object(openai).conversation),
      writingTools: objects(object(anthropic).mcpServers).map(({ name }) => string(name)),
    };
  },

  writePrompt: (model, { system, messages, temperature, maxOutputTokens }) => ({
    path: "/language-model",
    headers: { "ai-gateway-protocol-version": "0.0.1", "ai-language-model-specification-version": "3" },
    body: {
      model,
      stream: "false",
      prompt: [
        { role: "system", content: system },
        ...messages.map((message) => ({
          role: message.role,
          content: partsOf<object>(
            message,
            (text) => ({ type: "text", text }),
            (media) => ({ type: "file", mediaType: media.mediaType, data: dataUrlOf(media) }),
          ),
        })),
      ],
      temperature,
      maxOutputTokens,
    },
  }),
};
