import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { usageError } from "../base/errors.js";
import { messageOf } from "../base/text.js";
import { GatewayServer } from "../gateway/index.js";
import { Channel } from "./channel.js";
import type { FromHost, ToHost } from "./protocol.js";

export type HostChannel = Channel<ToHost, FromHost>;

/** A socket's whole path must fit in 103 bytes. */
const MAX_TEMPORARY_PATH_LENGTH = 80;

function makeScratch(): string {
  try {
    const chosen = realpathSync(tmpdir());
    const fits = process.platform === "win32" || Buffer.byteLength(chosen) <= MAX_TEMPORARY_PATH_LENGTH;
    return mkdtempSync(join(fits ? chosen : realpathSync("/tmp"), "stillpass-"));
  } catch (thrown) {
    const message = `No temporary folder can be made: ${messageOf(thrown)}.`;
    throw usageError("file.unwritable", message, { hint: "Set TMPDIR to a folder that has room." });
  }
}

/** What all hosts of one command share: a private scratch folder, a socket to the runner, and the gateway's port. */
export class HostServer {
  readonly scratch = makeScratch();
  readonly socket =
    process.platform === "win32" ? `\\\\.\\pipe\\${basename(this.scratch)}` : join(this.scratch, "hosts");
  readonly gatewayServer: GatewayServer;
  closed = false;
  /**
   * The cleanup process's input ends when the runner is killed, whether or not a host is alive then. The hosts get a
   * second to end.
   */
  readonly #cleanupProcess = spawn("/bin/sh", ["-c", 'read line; sleep 1; rm -rf -- "$0"', this.scratch], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => {});
  readonly #server: Server;
  readonly #expected = new Map<number, (channel: HostChannel) => void>();
  #hosts = 0;

  private constructor(gatewayServer: GatewayServer) {
    this.gatewayServer = gatewayServer;
    this.#server = createServer((socket) => {
      const channel: HostChannel = new Channel(socket);
      channel.onMessage = (message) => {
        if (message.type !== "hello") return;
        this.#expected.get(message.id)?.(channel);
        this.#expected.delete(message.id);
      };
    });
  }

  static async open(): Promise<HostServer> {
    const gatewayServer = await GatewayServer.listen();
    let hostServer: HostServer | undefined;
    try {
      hostServer = new HostServer(gatewayServer);
      await once(hostServer.#server.listen(hostServer.socket), "listening");
      return hostServer;
    } catch (thrown) {
      (hostServer ?? gatewayServer).close();
      throw thrown;
    }
  }

  /** Returns the id with which the new host must greet. */
  expect(onConnect: (channel: HostChannel) => void): number {
    this.#expected.set(++this.#hosts, onConnect);
    return this.#hosts;
  }

  close(): void {
    this.closed = true;
    this.#server.close();
    this.gatewayServer.close();
    try {
      rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
    } catch {
      // What an agent made unremovable must not cost the run its result.
    }
    if (this.#cleanupProcess.pid) this.#cleanupProcess.kill("SIGKILL");
  }
}
