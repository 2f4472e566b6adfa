import type { Untyped } from "./agent-call.js";

/** A language model of the AI SDK, such as `openai("gpt-6-luna")`. */
export interface SdkModel {
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: Untyped): PromiseLike<Untyped>;
}

/** A model that Stillpass itself asks: a judge, or a simulated user. */
export interface HelperModel {
  /** `"provider/model"`, with a built-in provider or one of the config's, or a model of the AI SDK. */
  model: string | SdkModel;
  /** Default: the provider's. */
  temperature?: number;
  /** Default: the provider's, or 4,096 where it demands one. */
  maxOutputTokens?: number;
}
