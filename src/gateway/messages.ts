/** A request and a response as the gateway holds them. */

import type { JsonObject } from "../base/json.js";
import type { Exchange } from "../trace/conversation.js";
import type { InjectedFault } from "../trace/types.js";
import type { DialectName, ModelRequest, Usage } from "../wire/index.js";
import type { Route } from "./routing.js";

export type HeaderMap = Record<string, string>;

export interface GatewayResponse {
  status: number;
  headers: HeaderMap;
  /** What `--chaos` did to it. */
  injected?: InjectedFault;
  /** What the provider counted for a reply that `--chaos` then wrote anew. */
  billed?: Usage | null;
  /** The call's place in the trace. */
  exchange?: Exchange;
  /** The gateway itself refused the call. */
  refused?: true;
  /** Throws when the connection breaks. */
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface GatewayRequest extends Route {
  method: string;
  headers: HeaderMap;
  body: Buffer;
  /** The body, when it is a JSON object. */
  json?: JsonObject;
  /** Set when it asks a model to continue a conversation. */
  conversation?: { dialect: DialectName; request: ModelRequest };
  /** The `traced()` call that it was made in. */
  span?: string;
  signal: AbortSignal;
}
