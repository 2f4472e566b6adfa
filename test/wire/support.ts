import type { DialectName } from "../../src/wire/dialects.js";
import { DIALECT_NAMES, replyReader } from "../../src/wire/dialects.js";

export const DIALECTS = DIALECT_NAMES;

/** Reads a body that arrives in pieces, cut at the given byte offsets. */
export function read(
  dialect: DialectName,
  body: string | Buffer,
  { status = 200, contentType = "text/event-stream", cuts = [] as number[] } = {},
) {
  const bytes = typeof body === "string" ? Buffer.from(body) : body;
  const reader = replyReader(dialect, { status, contentType });
  let start = 0;
  for (const end of [...cuts.toSorted((a, b) => a - b), bytes.length]) {
    reader.push(bytes.subarray(start, end));
    start = end;
  }
  return reader.reply();
}

export const readJson = (dialect: DialectName, body: unknown, status = 200) =>
  read(dialect, JSON.stringify(body), { status, contentType: "application/json" });

export const events = (...data: unknown[]) => data.map((item) => `data: ${JSON.stringify(item)}\n\n`).join("");

export const everyByte = (body: string) => Array.from({ length: Buffer.byteLength(body) }, (_, at) => at);
