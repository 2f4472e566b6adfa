import { type ServerResponse, STATUS_CODES } from "node:http";
import { breakOff } from "../base/loopback-server.js";
import type { DialectName, ModelReply } from "../wire/index.js";
import { AWS_EVENT_STREAM, DIALECTS, loadAwsFraming, writeError, writeReply } from "../wire/index.js";
import type { ScriptReply, ScriptRequest } from "./script.js";

/** Ends early when the connection does, so that no timer outlives a client or the server. */
export function pause(response: ServerResponse, ms: number): Promise<void> {
  return new Promise((resolve) => {
    if (response.destroyed) return resolve();
    const wake = (): void => {
      clearTimeout(timer);
      response.off("close", wake);
      resolve();
    };
    // A longer timer would fire at once.
    const timer = setTimeout(wake, Math.min(ms, 2 ** 31 - 1));
    response.on("close", wake);
  });
}

export function sendJson(response: ServerResponse, status: number, json: string): void {
  response
    .writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(json) })
    .end(json);
}

export function sendError(
  response: ServerResponse,
  dialect: DialectName,
  error: NonNullable<ScriptReply["error"]>,
): void {
  const { status, message = STATUS_CODES[status] ?? "Error", code, retryAfterSeconds } = error;
  if (retryAfterSeconds !== undefined) response.setHeader("retry-after", retryAfterSeconds);
  sendJson(response, status, writeError(dialect, status, message, code));
}

/** Without `alt=sse`, Gemini streams its events as one JSON array. */
function asArray(events: string[]): string[] {
  const last = events.length - 1;
  return events.map((event, at) => `${at === 0 ? "[" : ","}${event.slice("data: ".length)}${at === last ? "]" : ""}`);
}

export async function sendReply(
  response: ServerResponse,
  { dialect, path, stream }: ScriptRequest,
  reply: ModelReply,
  { cut, chunkDelayMs }: ScriptReply,
): Promise<void> {
  const { contentType, chunks } = writeReply(dialect, reply, stream);
  if (!stream) {
    if (cut) breakOff(response, "resetAndDestroy");
    else sendJson(response, 200, chunks.join(""));
    return;
  }
  const array = DIALECTS[dialect].streamsAsArray?.(path);
  const all = array ? asArray(chunks) : chunks;
  const texts = cut ? all.slice(0, Math.floor(all.length / 2)) : all;
  let sent: Uint8Array[] = texts.map((chunk) => Buffer.from(chunk));
  const { awsFraming } = DIALECTS[dialect];
  if (awsFraming) {
    const frames = (await loadAwsFraming()).toFrames(sent, awsFraming === "chunks");
    sent = [];
    for await (const frame of frames) sent.push(frame);
  }
  response.writeHead(200, { "content-type": array ? "application/json" : awsFraming ? AWS_EVENT_STREAM : contentType });
  if (!chunkDelayMs) return void response.end(Buffer.concat(sent));
  for (const [at, chunk] of sent.entries()) {
    if (at > 0) await pause(response, chunkDelayMs);
    response.write(chunk);
  }
  response.end();
}
