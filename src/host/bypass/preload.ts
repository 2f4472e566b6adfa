/**
 * The guard for JavaScript, which every host and every Node program under it loads first. Before a model call goes
 * around the gateway, it asks the runner, and cuts the call off if the runner refuses.
 * It watches sockets and HTTP/2 sessions, since every client ends in one of them.
 */
import type { OutgoingHttpHeaders } from "node:http";
import type { ClientHttp2Session, ClientHttp2Stream } from "node:http2";
import { Socket } from "node:net";
import { PassThrough } from "node:stream";
import type { TLSSocket } from "node:tls";
import { postSync } from "../../base/post-sync.js";
import { openRules, type RequestRule, requestHead, stillNeeded } from "../../wire/index.js";
import { withModelStringsAt } from "./model-strings.js";
import { type BypassReport, CURRENT_ORIGIN, type GuardGlobal } from "./protocol.js";

/** A request that may yet turn out to be a model call. */
interface Candidate {
  address: string;
  head: string;
  open: string[][];
}

const HEAD_BYTES = 16_384;
const REQUEST_LINE = /^(POST|GET) (\S+) HTTP\/1\.[01]\r\n/;

const rulesJson = process.env.STILLPASS_GUARD_RULES ?? "[]";
/** A process that is a host learns it only after its start. */
let endpoint = process.env.STILLPASS_GUARD;
const candidates = new WeakMap<object, Candidate>();
let rules: RequestRule[] | undefined;

function begin(stream: object, method: string, address: string, head: string): void {
  endpoint ??= process.env.STILLPASS_GUARD;
  if (!endpoint) return;
  rules ??= JSON.parse(rulesJson) as RequestRule[];
  const isAtGateway = method === "POST" && address.startsWith(`${new URL(endpoint).origin}/`);
  const open = isAtGateway ? [] : openRules(rules, method, address);
  if (open.length > 0) candidates.set(stream, { address: address.split("?")[0] as string, head, open });
  else candidates.delete(stream);
}

/** Returns the error that must end the request, if `data` shows it to be a model call that may not leave. */
function inspect(stream: object, data: unknown): Error | undefined {
  const candidate = candidates.get(stream);
  if (!candidate) return undefined;
  candidate.open = stillNeeded(candidate.open, textOf(data, Infinity));
  if (candidate.open.every((needs) => needs.length > 0)) return undefined;
  candidates.delete(stream);
  const report: BypassReport = {
    address: candidate.address,
    hasPlaceholderKey: candidate.head.includes("sk-stillpass-"),
    origin: (globalThis as GuardGlobal)[CURRENT_ORIGIN]?.() ?? process.env.STILLPASS_ORIGIN ?? "",
  };
  const { status, text } = postSync(endpoint as string, JSON.stringify(report)) ?? { text: "the run has ended." };
  return status === 200 ? undefined : new Error(`Stillpass: ${text}`);
}

function textOf(data: unknown, limit: number): string {
  if (typeof data === "string") return data.slice(0, limit);
  if (!(data instanceof Uint8Array)) return "";
  return Buffer.from(data.buffer, data.byteOffset, Math.min(data.length, limit)).toString("latin1");
}

function guardHttp1(): void {
  const { write, end } = Socket.prototype;
  const mayPass = (socket: Socket, data: unknown): boolean => {
    if (/^(POST|GET )/.test(textOf(data, 4))) {
      const head = textOf(data, HEAD_BYTES);
      const [, method, target = ""] = REQUEST_LINE.exec(head) ?? [];
      const origin = `${"encrypted" in socket ? "https" : "http"}://${/\nhost: *(\S*)/i.exec(head)?.[1] ?? ""}`;
      // A request to a proxy names its whole address.
      if (method && socket !== process.stdout && socket !== process.stderr)
        begin(socket, method, target.startsWith("/") ? origin + target : target, head);
    }
    const error = inspect(socket, data);
    if (error) socket.destroy(error);
    return !error;
  };
  Socket.prototype.write = function (this: Socket, ...args: unknown[]): boolean {
    return mayPass(this, args[0]) && Reflect.apply(write, this, args);
  };
  Socket.prototype.end = function (this: Socket, ...args: unknown[]): Socket {
    return mayPass(this, args[0]) ? Reflect.apply(end, this, args) : this;
  };
}

function guardHttp2(): void {
  // The class is not exported, so a session that connects to nothing shows it.
  const http2: typeof import("node:http2") = require("node:http2");
  const sample = http2.connect("http://localhost", { createConnection: () => new PassThrough() });
  const prototype: ClientHttp2Session = Object.getPrototypeOf(sample);
  sample.on("error", () => {}).destroy();
  const { request } = prototype;
  prototype.request = function (this: ClientHttp2Session, ...args: unknown[]): ClientHttp2Stream {
    const headers = headersOf(args[0]);
    const origin = headers[":authority"] ?? headers.host ?? "unnamed-host";
    // The session's own `encrypted` is unknown until it has connected.
    const address = `${(this.socket as TLSSocket | undefined)?.encrypted ? "https" : "http"}://${origin}${headers[":path"]}`;
    const head = requestHead(address, headers);
    const key = {};
    begin(key, String(headers[":method"]), address, head);
    const error = inspect(key, head);
    if (error) throw error;
    const stream: ClientHttp2Stream = Reflect.apply(request, this, args);
    for (const name of candidates.has(key) ? (["write", "end"] as const) : []) {
      const send = stream[name];
      const guarded = (...given: unknown[]): unknown => {
        const refusal = inspect(key, given[0]);
        return refusal ? stream.destroy(refusal) : Reflect.apply(send, stream, given);
      };
      Object.assign(stream, { [name]: guarded });
    }
    return stream;
  };
}

/** Headers may be a list in which names and values take turns. */
function headersOf(given: unknown): OutgoingHttpHeaders {
  if (!Array.isArray(given)) return { ...(given as OutgoingHttpHeaders) };
  return Object.fromEntries(given.flatMap((name, at) => (at % 2 === 0 ? [[name, given[at + 1]]] : [])));
}

/** Loading `node:http2` takes up to 50 ms, so it is guarded only once a program that has loaded it makes a connection. */
function guardHttp2OnUse(): void {
  const { connect } = Socket.prototype;
  const { moduleLoadList } = process as unknown as { moduleLoadList: string[] };
  let isGuarded = false;
  Socket.prototype.connect = function (this: Socket, ...args: unknown[]): Socket {
    if (!isGuarded && moduleLoadList.includes("NativeModule http2")) {
      isGuarded = true;
      guardHttp2();
    }
    return Reflect.apply(connect, this, args);
  };
}

guardHttp1();
guardHttp2OnUse();
const { STILLPASS_REROUTE, AI_GATEWAY_BASE_URL } = process.env;
// Rerouting knows the dialects, which only a served agent needs to load.
if (STILLPASS_REROUTE) require(`${__dirname}/dialect-users.cjs`).rerouteFetch(JSON.parse(STILLPASS_REROUTE));
else if (endpoint && AI_GATEWAY_BASE_URL) globalThis.fetch = withModelStringsAt(AI_GATEWAY_BASE_URL, globalThis.fetch);
