import type { Socket } from "node:net";
import { parseJsonOrThrow, stringifyJson } from "../base/json.js";
import { lineSplitter } from "../base/lines.js";

/** JSON lines over a socket. Messages that are queued in one tick leave in one write. */
export class Channel<Out, In> {
  onMessage: (message: In) => void = () => {};
  readonly #socket: Socket;
  #queued = "";
  #flushing: NodeJS.Immediate | undefined;

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.setEncoding("utf8");
    socket.on(
      "data",
      lineSplitter((line) => this.onMessage(parseJsonOrThrow(line))),
    );
    // Either side learns of the other's end from its process, with a reason.
    socket.on("error", () => {});
  }

  queue(message: Out): void {
    this.hold(message);
    this.#flushing ??= setImmediate(this.flush);
  }

  /** Leaves with whatever is sent or flushed next. */
  hold(message: Out): void {
    this.#queued += `${stringifyJson(message)}\n`;
  }

  /** Writes at once, so that the message arrives even if the sender's code never yields again. */
  send(message: Out): void {
    this.hold(message);
    this.flush();
  }

  /** Calls back once all that was sent has left this thread. */
  whenSent(then: () => void): void {
    if (this.#socket.writableLength === 0) then();
    else this.#socket.write("", then);
  }

  close(): void {
    this.#socket.destroy();
  }

  readonly flush = (): void => {
    this.#flushing = undefined;
    if (this.#queued !== "" && this.#socket.writable) this.#socket.write(this.#queued);
    this.#queued = "";
  };
}
