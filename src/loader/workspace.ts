import { dirname } from "node:path";
import type { Fault } from "../base/errors.js";
import { isObject } from "../base/json.js";
import { type MaskedStream, Masker } from "../base/mask.js";
import type { Variables } from "../base/variables.js";
import { placeholderKeys } from "../gateway/index.js";
import type { Host } from "../host/index.js";
import { compile, HostServer, Launcher, type LauncherOptions, type Sources } from "../host/index.js";
import type { Source } from "../suite/files/field-lines.js";
import { isYaml, readYamlSource } from "../suite/files/source.js";
import type { ConfigSpec } from "../suite/manifest.js";
import { resolveUpstreams } from "../suite/models/providers.js";
import type { Provider } from "../suite/options/config.js";
import { NO_CONFIG } from "../suite/resolve/profile.js";
import { maskSecrets, variablesFor, withDummyKeys } from "./environment.js";
import { asLoadFault, idleResolver } from "./import-errors.js";

export interface WorkspaceListener {
  /** What the user's code printed, masked. */
  onPrint?(text: string): void;
  onWarning?(warning: Fault): void;
}

/** With `shadow`, the traced writes that the config's import makes are stubbed. */
type Listener = WorkspaceListener & { shadow?: boolean };

/** What the suites of one command share: configs, scripted providers, and the processes to end afterwards. */
export class Workspace {
  readonly hostServer: HostServer;
  readonly warnings: Fault[] = [];
  /** Set before any suite is loaded, when attempts are to run on workers. */
  usesFleet = false;
  readonly #listener: Listener;
  readonly keyless: boolean;
  readonly #launchers: Launcher[] = [];
  readonly #configs = new Map<string | undefined, Promise<ConfigSpec>>();
  readonly #scripts = new Map<string, Promise<string>>();
  readonly #warned = new Set<string>();

  private constructor(hostServer: HostServer, listener: Listener, keyless: boolean) {
    this.keyless = keyless;
    this.hostServer = hostServer;
    this.#listener = listener;
  }

  /** `keyless`: no provider will be called, so an import that wants a key gets a dummy. */
  static async open(listener: Listener, keyless = false): Promise<Workspace> {
    return new Workspace(await HostServer.open(), listener, keyless);
  }

  /** Each warning is given once. */
  warn(warning: Fault): void {
    const key = `${warning.file} ${warning.message}`;
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.warnings.push(warning);
    this.#listener.onWarning?.(warning);
  }

  /** What the user's code printed, masked. */
  print(text: string): void {
    this.#listener.onPrint?.(text);
  }

  launcher(options: Pick<LauncherOptions, "cwd" | "env" | "upstreams">, masker: Masker): Launcher {
    const openPrints = (): MaskedStream => masker.stream((text) => this.print(text));
    const launcher = new Launcher({ ...options, hostServer: this.hostServer, openPrints });
    this.#launchers.push(launcher);
    return launcher;
  }

  config(file: string | undefined): Promise<ConfigSpec> {
    const config = this.#configs.get(file) ?? this.#loadConfig(file);
    this.#configs.set(file, config);
    return config;
  }

  /** Starts the scripts that stand in for providers, and returns their addresses by provider. */
  async scriptUrls(providers: Record<string, Provider>, cwd: string, env: Variables): Promise<Record<string, string>> {
    const urls: Record<string, string> = {};
    for (const [name, { script }] of Object.entries(providers)) {
      if (script === undefined) continue;
      const url = this.#scripts.get(script) ?? this.#serveScript(script, cwd, env);
      this.#scripts.set(script, url);
      urls[name] = await url;
    }
    return urls;
  }

  close(): void {
    for (const launcher of this.#launchers) launcher.close();
    this.hostServer.close();
  }

  async #loadConfig(file: string | undefined): Promise<ConfigSpec> {
    if (file === undefined) return NO_CONFIG;
    const source = isYaml(file) ? readYamlSource(file) : this.#describeConfig(file);
    const [{ resolveConfig }, read] = await Promise.all([import("../suite/resolve/config.js"), source]);
    return resolveConfig(read);
  }

  async #describeConfig(file: string): Promise<Source> {
    const describe = (keyless?: boolean): Promise<unknown> =>
      this.askInOwnHost(file, { config: file, modules: [] }, { type: "describe", root: "config" }, keyless);
    const value = await describe().catch(async (thrown) => {
      // With a fleet, only the workers need the key that an imported agent wants.
      const without = await describe(true).catch(() => undefined);
      if (isObject(without) && without.fleet) return without;
      throw thrown;
    });
    return { file, value };
  }

  /** Imports code that the config `file` holds or names, in a host that lives for this one question. */
  async askInOwnHost(
    file: string,
    sources: Sources,
    question: Parameters<Host["ask"]>[0],
    keyless = this.keyless,
  ): Promise<unknown> {
    // The config may import an agent that wants a key. No environment can apply yet, since this file defines them.
    const cwd = dirname(file);
    const given = variablesFor(cwd, NO_CONFIG, {}, undefined);
    const real = keyless ? withDummyKeys(given, {}) : given;
    const env = { ...real, ...placeholderKeys(resolveUpstreams({}, real)) };
    const [answer, launcher] = await this.#askInNewHost(file, { cwd, env }, sources, question);
    launcher.close();
    return answer;
  }

  async #serveScript(module: string, cwd: string, env: Variables): Promise<string> {
    const [url] = await this.#askInNewHost(
      module,
      { cwd, env },
      { modules: [module] },
      { type: "serve-script", module },
    );
    return url as string;
  }

  /** Starts an unobserved host for one question, and leaves it running. */
  async #askInNewHost(
    file: string,
    { cwd, env }: Pick<LauncherOptions, "cwd" | "env">,
    sources: Sources,
    question: Parameters<Host["ask"]>[0],
  ): Promise<[answer: unknown, Launcher]> {
    const masker = new Masker();
    maskSecrets(masker, cwd, env, NO_CONFIG, []);
    const launcher = this.launcher({ cwd, env, upstreams: undefined }, masker);
    try {
      launcher.warmUp();
      const bundle = await compile(sources, cwd, this.hostServer.scratch);
      return [
        await launcher.start(bundle.file, idleResolver(this.#listener.shadow ? {} : undefined)).ask(question),
        launcher,
      ];
    } catch (thrown) {
      launcher.close();
      throw asLoadFault(thrown, "config", file, masker);
    }
  }
}
