/** An eval calls a URL agent in a process that it did not start. Its requests are known by their trace id. */
import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import { EVAL_TRACE } from "../../base/eval-trace-id.js";
import { safely } from "./warnings.js";

const MAX_BODY_LENGTH = 2 ** 20;

const serving = new AsyncLocalStorage<IncomingMessage | undefined>();
/** The eval's requests that have no answer yet, with their bodies so far. */
const unanswered = new Map<IncomingMessage | undefined, Buffer[]>();
let isWatching = false;

export function watchEvals(): void {
  if (!isWatching)
    subscribe("http.server.request.start", (event) => safely(() => arrive(event as Parameters<typeof arrive>[0])));
  isWatching = true;
}

function arrive({ request, response }: { request: IncomingMessage; response: ServerResponse }): void {
  if (!String(request.headers.traceparent).startsWith(`00-${EVAL_TRACE}`)) return;
  const chunks: Buffer[] = [];
  let size = 0;
  unanswered.set(request, chunks);
  response.once("close", () => unanswered.delete(request));
  serving.enterWith(request);
  // A listener for "data" would start the stream before the server's own code reads it.
  const emit = request.emit.bind(request) as (...event: unknown[]) => boolean;
  request.emit = (name: unknown, ...rest: unknown[]): boolean => {
    if (name === "data" && size < MAX_BODY_LENGTH) {
      chunks.push(Buffer.from(rest[0] as Buffer));
      size += (rest[0] as Buffer).length;
    }
    return serving.run(request, emit, name, ...rest);
  };
}

/** `quote` is the longest text of a job's input. It tells where a queue has lost the request's async context. */
export function isOfEval(quote: string): boolean {
  if (unanswered.has(serving.getStore())) return true;
  return (
    quote !== "" && [...unanswered.values()].some((chunks) => Buffer.concat(chunks).includes(JSON.stringify(quote)))
  );
}
