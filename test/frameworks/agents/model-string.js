/** A model that is named by a string. An even order's replies are streamed. */
import { createGateway } from "ai";
import { generating, streaming } from "./ai-sdk.js";

// The SDK reads no variable for its gateway's address, and no test may name the real one.
globalThis.AI_SDK_DEFAULT_PROVIDER = createGateway({ baseURL: `${process.env.AI_GATEWAY_BASE_URL}/v3/ai` });

export const answer = (input) => (input.at(-1) % 2 ? generating : streaming)("openai/gpt-5-mini")(input);
