import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { expect, test } from "vitest";
import { DIALECT_NAMES, readRequest, writePrompt } from "../../src/wire/index.js";

const image = { mediaType: "image/png", base64: "iVBORw0KGgo=" };
const pdf = { mediaType: "application/pdf", base64: "JVBERi0xLjQ=" };
const prompt = { system: "Grade", messages: [{ role: "user" as const, text: "Look", media: [image, pdf] }] };

test.for(DIALECT_NAMES)("%s reads back the image and the PDF of a prompt", (dialect) => {
  const { path, body } = writePrompt(dialect, "m", prompt, undefined);
  const message = readRequest(dialect, path, body).messages.at(-1);
  expect(message?.media).toHaveLength(2);
  expect(message?.media).toEqual(expect.arrayContaining([image, pdf].map((one) => expect.objectContaining(one))));
  expect(message?.text).toContain("Look");
});

const SDK_MODELS = {
  "openai-chat": (options) => createOpenAI(options).chat("m"),
  "openai-responses": (options) => createOpenAI(options).responses("m"),
  anthropic: (options) => createAnthropic(options)("m"),
  gemini: (options) => createGoogleGenerativeAI(options)("m"),
};

test.for(Object.keys(SDK_MODELS))("%s writes them as the AI SDK does", async (dialect) => {
  let sent = {};
  const fetch = async (_url, { body }) => {
    sent = JSON.parse(body);
    return new Response("{}", { status: 400 });
  };
  const text = (text) => ({ type: "text", text });
  const file = ({ mediaType, base64 }) => ({ type: "file", mediaType, data: base64 });
  const named = dialect.startsWith("openai") ? { filename: "document.pdf" } : {};
  const content = [text("Attachment 1:"), file(image), text("Attachment 2:"), { ...file(pdf), ...named }, text("Look")];
  const model = SDK_MODELS[dialect]({ apiKey: "dummy", baseURL: "http://127.0.0.1:1", fetch });
  await model.doGenerate({ prompt: [{ role: "user", content }] }).catch(() => {});

  const last = (body) => (body.messages ?? body.input ?? body.contents).at(-1);
  expect(last(writePrompt(dialect, "m", prompt, undefined).body)).toMatchObject(last(sent));
});

const url = `data:image/png;base64,${image.base64}`;

test.for([
  [
    "openai-responses",
    { input: [{ type: "computer_call_output", output: { type: "computer_screenshot", image_url: url } }] },
  ],
  [
    "anthropic",
    {
      messages: [
        {
          role: "user",
          content: [
            {
              type: "tool_result",
              content: [{ type: "image", source: { type: "base64", media_type: "image/png", data: image.base64 } }],
            },
          ],
        },
      ],
    },
  ],
  [
    "gemini",
    {
      contents: [
        {
          parts: [
            {
              functionResponse: {
                name: "look",
                response: {},
                parts: [{ inline_data: { mime_type: "image/png", data: image.base64 } }],
              },
            },
          ],
        },
      ],
    },
  ],
])("%s reads the image of a tool's result", ([dialect, body]) => {
  expect(readRequest(dialect, "", body).messages).toMatchObject([{ role: "tool", media: [image] }]);
});

test("an image at a URL has no content to keep", () => {
  const content = [{ type: "image_url", image_url: { url: "https://example.com/a.png" } }];
  const { messages } = readRequest("openai-chat", "", { messages: [{ role: "user", content }] });
  expect(messages).toEqual([{ role: "user", text: "[image]" }]);
});
