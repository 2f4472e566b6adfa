import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { MaskedStream } from "../base/mask.js";
import { builtFile } from "../base/package.js";
import type { Variables } from "../base/variables.js";
import { addressesOf, gatewayOffProxy, placeholderKeys } from "../gateway/index.js";
import type { Upstream } from "../suite/models/providers.js";
import { guardVariables } from "./bypass/variables.js";
import type { SessionResolver } from "./call-router.js";
import { Host, LoadFailure } from "./host.js";
import { HostProcess } from "./host-process.js";
import type { HostServer } from "./server.js";

export interface LauncherOptions {
  hostServer: HostServer;
  cwd: string;
  /** With the real keys. */
  env: Variables;
  /** Missing for an agent that is not observed, which keeps its keys and base URLs. */
  upstreams: readonly Upstream[] | undefined;
  /** Where one host's or one pipe's prints go. */
  openPrints(): MaskedStream;
}

/** Starts hosts that share a working folder and variables. Their common process boots while the bundle is built. */
export class Launcher {
  readonly #options: LauncherOptions;
  readonly #hosts = new Set<Host>();
  #threads: HostProcess | undefined;

  constructor(options: LauncherOptions) {
    this.#options = options;
  }

  get scratch(): string {
    return this.#options.hostServer.scratch;
  }

  warmUp(): HostProcess {
    if (!this.#threads?.alive) this.#threads = this.#spawn(false);
    return this.#threads;
  }

  start(bundle: string | undefined, resolver: SessionResolver, ownProcess = false): Host {
    const { hostServer, upstreams, openPrints } = this.#options;
    const process = ownProcess ? this.#spawn(true) : this.warmUp();
    const host = new Host({ hostServer, process, bundle, upstreams, resolver, prints: openPrints() });
    this.#hosts.add(host);
    return host;
  }

  stop(host: Host): void {
    this.#hosts.delete(host);
    host.stop();
  }

  /** Ends every host and all that they started. Hosts may be started again afterwards. */
  close(): void {
    for (const host of this.#hosts) this.stop(host);
    this.#threads?.kill();
  }

  /** Ends the common process, unless a host is left. */
  closeIfIdle(): void {
    if (this.#hosts.size === 0) this.close();
  }

  #spawn(inline: boolean): HostProcess {
    const { hostServer, cwd, env, upstreams, openPrints } = this.#options;
    // A load that an interrupt left behind goes on for a while.
    if (hostServer.closed) throw new LoadFailure("the command has ended");
    const seen = upstreams && { ...placeholderKeys(upstreams), ...gatewayOffProxy(env) };
    // OpenAI Agents would send every attempt's trace to OpenAI, with a key that cannot work.
    const quiet = upstreams && { OPENAI_AGENTS_DISABLE_TRACING: "1" };
    // An eval's traffic is never a job: `record()` and the intake of traces go by these.
    const resource = [env.OTEL_RESOURCE_ATTRIBUTES, "stillpass.eval=true"].filter(Boolean).join(",");
    const marks = { STILLPASS_EVAL: "1", OTEL_RESOURCE_ATTRIBUTES: resource };
    // Programs find the code behind `traced()` there, and Python finds `stillpass` without installing it.
    const dist = fileURLToPath(builtFile("."));
    const pythonPath = [env.PYTHONPATH, join(dist, "python", "lib")].filter(Boolean).join(delimiter);
    const tracing = { STILLPASS_DIST: dist, STILLPASS_ORIGIN: "", PYTHONPATH: pythonPath };
    const guards = upstreams && guardVariables({ ...env, ...tracing }, upstreams.flatMap(addressesOf));
    return new HostProcess({
      cwd,
      env: { ...quiet, ...env, ...seen, ...marks, ...tracing, ...guards },
      inline,
      openPrints,
    });
  }
}
