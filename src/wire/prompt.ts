import { copyJson, type JsonObject } from "../base/json.js";
import type { DialectName, Prompt } from "./types.js";

export interface PromptRequest {
  /** After the API's version. */
  path: string;
  headers: Record<string, string>;
  body: JsonObject;
}

/**
 * Anthropic demands a limit, which must also hold Claude's thinking. Its SDK asks for streaming above 21,333 tokens.
 * Claude 3 and other vendors' models may refuse more than 4,096.
 */
const anthropicLimit = (model: string): number => (/claude-(?!3)/i.test(model) ? 20_000 : 4096);

/** OpenAI's reasoning models refuse `max_tokens`, and many compatible servers know nothing else. */
const TAKES_COMPLETION_TOKENS = /^(gpt-([5-9]|\d\d)|o\d)/;

export function writePrompt(
  dialect: DialectName,
  model: string,
  prompt: Prompt,
  key: string | undefined,
): PromptRequest {
  const { system, messages, temperature, maxOutputTokens } = prompt;
  const turns = messages.map(({ role, text }) => ({ role, content: text }));
  const request = (path: string, keyHeader: string, body: object, more = {}): PromptRequest => ({
    path,
    headers: {
      "content-type": "application/json",
      ...more,
      ...(key && { [keyHeader]: keyHeader === "authorization" ? `Bearer ${key}` : key }),
    },
    body: copyJson(body) as JsonObject,
  });
  switch (dialect) {
    case "openai-chat": {
      const limit = TAKES_COMPLETION_TOKENS.test(model) ? "max_completion_tokens" : "max_tokens";
      const body = {
        model,
        messages: [{ role: "system", content: system }, ...turns],
        temperature,
        [limit]: maxOutputTokens,
      };
      return request("/chat/completions", "authorization", body);
    }
    case "openai-responses": {
      const body = {
        model,
        instructions: system,
        input: turns,
        store: false,
        temperature,
        max_output_tokens: maxOutputTokens,
      };
      return request("/responses", "authorization", body);
    }
    case "anthropic": {
      const body = {
        model,
        system,
        messages: turns,
        temperature,
        max_tokens: maxOutputTokens ?? anthropicLimit(model),
      };
      return request("/messages", "x-api-key", body, { "anthropic-version": "2023-06-01" });
    }
    case "gemini": {
      const contents = messages.map(({ role, text }) => ({
        role: role === "user" ? "user" : "model",
        parts: [{ text }],
      }));
      const body = {
        systemInstruction: { parts: [{ text: system }] },
        contents,
        generationConfig: { temperature, maxOutputTokens },
      };
      return request(`/models/${encodeURIComponent(model)}:generateContent`, "x-goog-api-key", body);
    }
  }
}
