import { createHash } from "node:crypto";
import { asText, type Json, type JsonObject } from "../base/json.js";
import { amount, list, object, objects, readRequest, routeOf } from "../wire/index.js";
import { ProviderRefusal } from "./refusal.js";
import { estimateInput, estimateTokens, newId } from "./turn.js";

const MODEL = "scripted";
const DIMENSIONS = 256;
const MAX_DIMENSIONS = 16_384;

/** A unit vector that depends on the text alone. It carries no meaning. */
function embed(input: Json, dimensions = DIMENSIONS): number[] {
  if (!Number.isInteger(dimensions) || dimensions < 1 || dimensions > MAX_DIMENSIONS) {
    throw new ProviderRefusal(400, `An embedding has 1 to ${MAX_DIMENSIONS} dimensions.`);
  }
  const bytes = createHash("shake256", { outputLength: dimensions }).update(asText(input)).digest();
  const vector = Array.from(bytes, (byte) => byte - 127.5);
  const length = Math.hypot(...vector);
  return vector.map((value) => Math.fround(value / length));
}

function openAiEmbeddings({ input, model, dimensions, encoding_format }: JsonObject): object {
  // A list of numbers is one text, as tokens.
  const inputs = typeof list(input)[0] === "number" ? [list(input)] : list(input);
  const tokens = inputs.reduce((sum: number, text) => sum + estimateTokens(asText(text).length), 0);
  const data = inputs.map((text, index) => {
    const vector = embed(text, amount(dimensions));
    const embedding =
      encoding_format === "base64" ? Buffer.from(Float32Array.from(vector).buffer).toString("base64") : vector;
    return { object: "embedding", index, embedding };
  });
  return { object: "list", model, data, usage: { prompt_tokens: tokens, total_tokens: tokens } };
}

function geminiEmbedding({ content, outputDimensionality }: JsonObject): object {
  const text = objects(object(content).parts).map((part) => part.text);
  return { values: embed(text.join(""), amount(outputDimensionality)) };
}

/** One body with the fields of all three vendors, since the path does not tell them apart. */
const MODELS = {
  object: "list",
  data: [
    {
      id: MODEL,
      object: "model",
      type: "model",
      display_name: MODEL,
      owned_by: "stillpass",
      created: 0,
      created_at: "1970-01-01T00:00:00Z",
    },
  ],
  has_more: false,
  first_id: MODEL,
  last_id: MODEL,
  models: [{ name: `models/${MODEL}`, displayName: MODEL, supportedGenerationMethods: ["generateContent"] }],
};

/** The answer to a call that the script does not see. */
export function otherAnswer(method: string, path: string, body: JsonObject): object {
  const route = routeOf(path);
  switch (`${method} ${route.split(/[/:]/).at(-1)}`) {
    case "GET models":
      return MODELS;
    case "POST embeddings":
      return openAiEmbeddings(body);
    case "POST embedContent":
      return { embedding: geminiEmbedding(body) };
    case "POST batchEmbedContents":
      return { embeddings: objects(body.requests).map(geminiEmbedding) };
    case "POST count_tokens":
      return { input_tokens: estimateInput(readRequest("anthropic", path, body)) };
    case "POST input_tokens":
      return { input_tokens: estimateInput(readRequest("openai-responses", path, body)) };
    case "POST countTokens":
      return { totalTokens: estimateInput(readRequest("gemini", path, object(body.generateContentRequest ?? body))) };
    case "POST conversations":
      if (list(body.items).length > 0)
        throw new ProviderRefusal(400, "The scripted model starts only empty conversations.");
      return { id: newId("conv_"), object: "conversation", created_at: 0, metadata: body.metadata ?? {} };
    default:
      throw new ProviderRefusal(404, `The scripted model does not serve ${method} ${route}.`);
  }
}
