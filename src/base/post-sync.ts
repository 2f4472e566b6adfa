/** An HTTP call for code that cannot wait for a promise. */
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";

/** The client runs in a thread of its own. HTTP/1.0 makes the server send a plain body and then close. */
const CLIENT = `
const { port, done } = require("node:worker_threads").workerData;
port.on("message", ({ to, request }) => {
  let response = "";
  const socket = require("node:net").connect(to).setEncoding("utf8").on("error", () => {});
  socket.on("data", (text) => (response += text)).write(request);
  socket.on("close", () => {
    port.postMessage(response);
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  });
});`;

let client: { port: MessagePort; done: Int32Array } | undefined;

function startClient(): NonNullable<typeof client> {
  const { port1, port2 } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { port: port2, done };
  new Worker(CLIENT, { eval: true, env: {}, execArgv: [], workerData, transferList: [port2] }).unref();
  return { port: port1, done };
}

/** Blocks this thread until a server in another process has answered. `undefined` when none did. */
export function postSync(
  url: string,
  body: string,
  headers: Record<string, string> = {},
): { status: number; text: string } | undefined {
  client ??= startClient();
  const { port, done } = client;
  const { hostname, port: portNumber, pathname, search } = new URL(url);
  const lines = Object.entries({ ...headers, "content-length": Buffer.byteLength(body) }).map((pair) =>
    pair.join(": "),
  );
  const request = [`POST ${pathname}${search} HTTP/1.0`, ...lines, "", body].join("\r\n");
  Atomics.store(done, 0, 0);
  port.postMessage({ to: { host: hostname, port: Number(portNumber) }, request });
  // The wake-up for the previous call may come only now.
  while (Atomics.load(done, 0) === 0) Atomics.wait(done, 0, 0);
  const [, status, text = ""] = /^HTTP\/1\.\d (\d+).*?\r\n\r\n(.*)$/s.exec(receiveMessageOnPort(port)?.message) ?? [];
  return status ? { status: Number(status), text } : undefined;
}
