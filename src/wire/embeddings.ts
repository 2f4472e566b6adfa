/** Stillpass's own requests for embeddings. */
import type { JsonObject } from "../base/json.js";
import { type Field, list, numbered } from "./fields.js";

export interface Embedder {
  /** Its path follows the API's version. */
  write(model: string, texts: string[]): { path: string; body: object };
  /** One vector for each text, in their order. */
  read(body: JsonObject): number[][];
}

export const vectorOf = (values: Field): number[] =>
  list(values).map((value) => (typeof value === "number" ? value : NaN));

/** OpenAI's, which serves both of its dialects and most compatible servers. */
export const openAiEmbedder: Embedder = {
  write: (model, input) => ({ path: "/embeddings", body: { model, input } }),
  read: ({ data }) =>
    numbered(data)
      .sort(([a], [b]) => a - b)
      .map(([, { embedding }]) => vectorOf(embedding)),
};
