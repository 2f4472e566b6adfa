/** A file's bytes, unzipped, with a look ahead. */
import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf } from "../../base/text.js";

/** The most that is parsed in one piece. OTLP recommends it as the limit of a request. */
export const MAX_PIECE_SIZE = 64 * 2 ** 20;
const CHUNK_BYTES = 2 ** 20;

export class Bytes {
  readonly #chunks: AsyncIterator<Buffer>;
  #ahead: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** `-` is standard input. */
  static async open(file: string): Promise<Bytes> {
    const raw = new Bytes(file === "-" ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES }));
    if (!(await raw.peek(2)).equals(Buffer.of(0x1f, 0x8b))) return raw;
    return new Bytes(
      pipeline(Readable.from(raw.rest(), { objectMode: false }), createGunzip({ chunkSize: 2 ** 18 }), () => {}),
    );
  }

  /** Fewer at the end. */
  async peek(count: number): Promise<Buffer> {
    const pieces = [this.#ahead];
    for (let size = this.#ahead.length; size < count; ) {
      const { done, value } = await this.#chunks.next().catch((thrown) => {
        throw new ImportError(`the file cannot be read: ${messageOf(thrown)}`);
      });
      if (done) break;
      pieces.push(value);
      size += value.length;
    }
    if (pieces.length > 1) this.#ahead = Buffer.concat(pieces);
    return this.#ahead.subarray(0, count);
  }

  async take(count: number): Promise<Buffer> {
    const taken = await this.peek(count);
    this.#ahead = this.#ahead.subarray(taken.length);
    return taken;
  }

  async *rest(): AsyncIterable<Buffer> {
    for (let chunk = await this.take(CHUNK_BYTES); chunk.length > 0; chunk = await this.take(CHUNK_BYTES)) yield chunk;
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}

/** A file, or a part of it, that cannot be read. */
export class ImportError extends Error {
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

export const tooLarge = (what: string, line?: number): ImportError =>
  new ImportError(`${what} is over ${MAX_PIECE_SIZE / 2 ** 20} MB`, line);
