import { AttemptAborted } from "../attempt/context.js";

/** Enough to show a file format's signature. */
const BYTES_SHOWN = 8;

/**
 * The text that an answer's bytes spell. Other bytes, such as an image's, would be stored and checked as garbage.
 * UTF-8 goes before the stated `charset`, since servers often state a default that they do not use.
 */
export function answerText(bytes: Uint8Array, charset = "utf-8"): string {
  const text = decode(bytes, "utf-8") ?? decode(bytes, charset);
  if (text !== undefined) return text;
  const start = [...bytes.subarray(0, BYTES_SHOWN)].map((byte) =>
    byte > 31 && byte < 127 ? String.fromCharCode(byte) : `\\x${byte.toString(16).padStart(2, "0")}`,
  );
  throw new AttemptAborted({
    status: "error",
    reason: `the agent's answer is not ${charset.toUpperCase()} text: ${bytes.length} bytes that begin with "${start.join("")}". Answer binary data in base64, or write a file into the attempt's dir for a check to read.`,
    retry: "never",
  });
}

/** Reads a stream of text or of bytes to its end. */
export async function streamedText(stream: AsyncIterable<unknown>): Promise<string> {
  const pieces: (string | Uint8Array)[] = [];
  for await (const piece of stream) {
    if (typeof piece !== "string" && !(piece instanceof Uint8Array)) {
      const reason = `the agent's answer is a stream with a piece of type ${typeof piece}. Yield only its text.`;
      throw new AttemptAborted({ status: "failed", reason });
    }
    pieces.push(piece);
  }
  if (pieces.every((piece) => typeof piece === "string")) return pieces.join("");
  return answerText(Buffer.concat(pieces.map((piece) => Buffer.from(piece))));
}

function decode(bytes: Uint8Array, charset: string): string | undefined {
  try {
    const text = new TextDecoder(charset, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}
