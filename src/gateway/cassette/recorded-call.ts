import type { Json, JsonObject } from "../../base/json.js";
import type { StreamEvent } from "../../wire/index.js";

/** One of `json`, `events`, `text` and `base64` holds the body. */
export interface RecordedResponse {
  /** 0: the client gave up before an answer began. */
  status: number;
  contentType?: string;
  json?: Json;
  events?: StreamEvent[];
  text?: string;
  base64?: string;
  /** After this, the connection broke or the client stopped waiting. */
  cut?: "broken" | "abandoned";
}

export interface RecordedCall {
  /** A dialect, or the method and the path. */
  api: string;
  request: JsonObject;
  response: RecordedResponse;
}
