/** What `useChat` talks to. */
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { openai } from "@ai-sdk/openai";
import { convertToModelMessages, streamText } from "ai";
import { settings } from "./ai-sdk.js";

createServer(async (request, response) => {
  const messages = await convertToModelMessages((await json(request)).messages);
  streamText({ ...settings, model: openai("gpt-5-mini"), messages }).pipeUIMessageStreamToResponse(response);
}).listen(process.env.PORT, "127.0.0.1");
