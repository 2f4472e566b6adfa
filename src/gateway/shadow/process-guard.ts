/**
 * Python and Node programs that a shadowed agent starts load a guard first. It cuts off a model call that goes around
 * the gateway before the request leaves, whatever key it has, so no reply can ask for a write.
 */
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Variables } from "../../base/variables.js";
import { MODEL_PATH } from "../../wire/paths.js";

export const CUT_OFF = "Stillpass: a shadow run makes no model call around its gateway.";

/** Matches the head of such a call, in both languages. Its groups are the path and the host. */
function headPattern(door: string): string {
  const path = `${MODEL_PATH.source.replaceAll("$", "")}|/messages(?=[^\\0]*anthropic-version)`;
  return `^POST (?!\\S*${new URL(door).pathname})(?=([^ ?]*))[^ ?]*(?:${path})[ ?][^\\0]*?\\nhost: *(?=(\\S*))`;
}

const nodeGuard = (pattern: string, log: string): string => `
const { prototype } = require("node:net").Socket;
const write = prototype.write;
prototype.write = function (data, ...rest) {
  const starts = typeof data === "string" ? data.startsWith("POST ") : Buffer.isBuffer(data) && data[0] === 80;
  const found = starts && new RegExp(${pattern}, "i").exec(data.slice(0, 8192).toString("latin1"));
  if (!found) return write.call(this, data, ...rest);
  require("node:fs").appendFileSync(${log}, found.at(-1) + found[1] + "\\n");
  this.destroy(new Error("${CUT_OFF}"));
  return false;
};`;

const pythonGuard = (pattern: string, log: string): string => `
import os, re, socket, ssl, sys

def guard(kind, method):
    send = getattr(kind, method)
    def guarded(self, data, *rest, **named):
        head = bytes(memoryview(data)[:8192])
        found = head.startswith(b"POST ") and re.match(${pattern}, head.decode("latin1"), re.I)
        if not found:
            return send(self, data, *rest, **named)
        with open(${log}, "a") as log:
            log.write(found.groups()[-1] + found.group(1) + "\\n")
        # After an OSError, httpx would wait for an answer.
        raise RuntimeError("${CUT_OFF}")
    setattr(kind, method, guarded)

for target in (socket.socket, "send"), (socket.socket, "sendall"), (ssl.SSLSocket, "send"), (ssl.SSLObject, "write"):
    guard(*target)

# The installation may have a sitecustomize of its own.
sys.path.remove(os.path.dirname(__file__))
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = ours
`;

/** One for each host. */
export class ProcessGuard {
  readonly #folder: string;
  readonly #log: string;
  #turns = 0;
  #unguarded: Variables = {};

  constructor(folder: string, door: string) {
    this.#folder = folder;
    this.#log = join(folder, "cut-off");
    const [pattern, log] = [JSON.stringify(headPattern(door)), JSON.stringify(this.#log)];
    mkdirSync(folder, { recursive: true });
    appendFileSync(this.#log, "");
    writeFileSync(join(folder, "guard.cjs"), nodeGuard(pattern, log));
    writeFileSync(join(folder, "sitecustomize.py"), pythonGuard(pattern, log));
  }

  /** Guards the programs that start during an agent's turn. Those of setup and checks are the suite's own. */
  async during(turn: () => unknown, onCutOff: (address: string) => void): Promise<unknown> {
    const known = readFileSync(this.#log, "utf8").length;
    if (this.#turns++ === 0) {
      this.#unguarded = { PYTHONPATH: process.env.PYTHONPATH, NODE_OPTIONS: process.env.NODE_OPTIONS };
      Object.assign(process.env, this.variables(this.#unguarded));
    }
    try {
      return await turn();
    } finally {
      if (--this.#turns === 0) restore(this.#unguarded);
      const [address] = readFileSync(this.#log, "utf8").slice(known).split("\n");
      if (address) onCutOff(address);
    }
  }

  /** What to lay over the environment of a program that starts now. A command may set either variable itself. */
  variables({ PYTHONPATH = "", NODE_OPTIONS = "" }: Variables): Variables {
    if (this.#turns === 0) return {};
    const preload = `--require ${JSON.stringify(join(this.#folder, "guard.cjs"))}`;
    const first = (ours: string, rest: string, separator: string): string =>
      rest.startsWith(ours) ? rest : [ours, rest].filter(Boolean).join(separator);
    return { PYTHONPATH: first(this.#folder, PYTHONPATH, delimiter), NODE_OPTIONS: first(preload, NODE_OPTIONS, " ") };
  }
}

function restore(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}
