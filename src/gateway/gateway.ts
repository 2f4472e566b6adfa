import { isObject, type JsonObject, parseJson } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import type { Price } from "../suite/types.js";
import { dialectOf, readRequest } from "../wire/index.js";
import type { Budget } from "./budget.js";
import { type Call, errorAnswer, type GatewayStep, type Handler, type HeaderMap } from "./call.js";
import { Forwarder } from "./forward.js";
import { Meter, type MeterListener } from "./meter.js";
import { PriceList } from "./prices.js";
import type { Variables } from "./providers.js";
import { brokenOff, capture } from "./steps/capture.js";
import { countOthers } from "./steps/count-others.js";
import { limits } from "./steps/limits.js";
import { streamUsage, streamUsageFallback } from "./steps/stream-usage.js";
import { swap } from "./steps/swap.js";

export interface GatewayOptions {
  env: Variables;
  masker: Masker;
  budget: Budget;
  listener: MeterListener;
  prices: Record<string, Price>;
  models: Record<string, string>;
  maxModelCalls: number;
}

export type Incoming = Pick<Call, "session" | "upstream" | "path" | "method" | "headers" | "body" | "span">;

/** Where an answer goes: an HTTP response, or a host's channel. */
export interface Sink {
  head(status: number, headers: HeaderMap): void;
  /** A promise holds the next piece back until the client has caught up. */
  data(piece: Uint8Array): Promise<unknown> | undefined;
  end(): void;
  /** The connection to the provider broke after the answer began. */
  break(): void;
}

/** Every call to a provider passes through this chain of steps. */
export class Gateway {
  readonly #forwarder: Forwarder;
  readonly #handle: Handler;

  constructor(options: GatewayOptions) {
    const meter = new Meter(new PriceList(options.prices), options.budget, options.listener);
    const steps: GatewayStep[] = [
      limits(options.budget, options.maxModelCalls),
      swap(options.models),
      streamUsage(),
      capture(meter),
      countOthers(meter),
      streamUsageFallback,
    ];
    this.#forwarder = new Forwarder(options.env, options.masker);
    this.#handle = steps.reduceRight<Handler>((next, step) => (call) => step(call, next), this.#forwarder.send);
  }

  /** Aborting `control` tells the gateway that the client has hung up. */
  async serve(incoming: Incoming, sink: Sink, control: AbortController): Promise<void> {
    const ended = incoming.session.track(control);
    const call = readCall(incoming, control.signal);
    try {
      const answer = await this.#handle(call).catch((thrown: unknown) => {
        const { error } = brokenOff(call, { text: "", toolCalls: [], usage: null }, thrown);
        return errorAnswer(
          call.conversation?.dialect ?? call.upstream.dialect,
          502,
          `${call.upstream.name}: ${error?.message}`,
        );
      });
      const { status, headers, body } = answer;
      // A length tells the client that the answer is all here, and no stream.
      const length = Array.isArray(body) && body.reduce((sum, piece) => sum + piece.length, 0);
      sink.head(status, length ? { ...headers, "content-length": String(length) } : headers);
      for await (const piece of body) await sink.data(piece);
      sink.end();
    } catch {
      sink.break();
    } finally {
      ended();
    }
  }

  close(): Promise<void> {
    return this.#forwarder.close();
  }
}

function readCall(incoming: Incoming, signal: AbortSignal): Call {
  const { method, path, headers, body } = incoming;
  const upload = headers["content-type"]?.startsWith("multipart/");
  const parsed = method === "POST" && !upload ? parseJson(body.toString()) : undefined;
  if (!isObject(parsed)) return { ...incoming, signal };
  const json = parsed as JsonObject;
  const dialect = dialectOf(path);
  return { ...incoming, signal, json, conversation: dialect && { dialect, request: readRequest(dialect, path, json) } };
}
