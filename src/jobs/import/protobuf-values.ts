/** The export requests of a protobuf file of any size. */
import { objects } from "../../wire/index.js";
import { decodeRequest } from "../otlp/protobuf.js";
import { type Bytes, ImportError, MAX_PIECE_SIZE, tooLarge } from "./bytes.js";

/** The tag of a request's only field. */
const RESOURCE_SPANS = 0x0a;
const LENGTH_BYTES = 4;
const SPAN_ID_BYTES = 8;

/** A request starts with a line feed, as JSON may, but has other control characters too. */
export function isProtobuf(head: Buffer): boolean {
  if (head[0] === RESOURCE_SPANS)
    return head.some((byte) => byte < 0x20 && !"\t\n\r".includes(String.fromCharCode(byte)));
  return (head[0] ?? 0xff) <= 4 && head[LENGTH_BYTES] === RESOURCE_SPANS;
}

/** The collector's file exporter puts each request behind its length. A bare request is cut into its resources. */
export async function* protobufValues(bytes: Bytes): AsyncIterable<{ value: unknown }[]> {
  const isFramed = (await bytes.peek(1))[0] !== RESOURCE_SPANS;
  for (let head = await bytes.peek(6); head.length > 0; head = await bytes.peek(6)) {
    const size = isFramed
      ? Buffer.concat([await bytes.take(LENGTH_BYTES)], LENGTH_BYTES).readUInt32BE()
      : fieldSize(head);
    if (size > MAX_PIECE_SIZE) throw tooLarge("a message of it");
    const message = await bytes.take(size);
    if (message.length < size) throw new ImportError("its last protobuf message was cut short");
    yield [{ value: { resourceSpans: [], ...decoded(message) } }];
  }
}

/** With its tag, and its length as a varint. */
function fieldSize(head: Buffer): number {
  const digits = head.subarray(1, head.findIndex((byte, at) => at > 0 && byte < 0x80) + 1);
  return 1 + digits.length + digits.reduceRight((size, byte) => size * 0x80 + (byte & 0x7f), 0);
}

/** Both signals start alike, but a log record does not start with a trace id. */
function decoded(message: Buffer): object {
  for (const signal of ["traces", "logs"] as const) {
    try {
      const request = decodeRequest(signal, message);
      const [span] = objects(objects(objects(request.resourceSpans)[0]?.scopeSpans)[0]?.spans);
      if (!span || (span.spanId as unknown as Uint8Array | undefined)?.length === SPAN_ID_BYTES) return request;
    } catch {}
  }
  throw new ImportError("it is not a protobuf request of OTLP traces or logs");
}
