/** Loads a suite, in a host that can go on to run its attempts. */

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { localSecret } from "../artifact/index.js";
import { isWithin } from "../base/files.js";
import { canonicalJson, isObject, type JsonObject } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import type { Variables } from "../base/variables.js";
import type { CallLogOptions, CassetteStore, Charge, Undo } from "../gateway/index.js";
import { Budget, ownStub } from "../gateway/index.js";
import type { Host, Launcher } from "../host/index.js";
import { type Bundle, compile, hasCode, hasStub, prepare, type Shadowing } from "../host/index.js";
import type { Source } from "../suite/files/field-lines.js";
import { findConfig, findRoot } from "../suite/files/project.js";
import { isYaml, readYamlSource } from "../suite/files/source.js";
import type { CaseSpec, ProfileSpec, SuiteSpec } from "../suite/manifest.js";
import { asksModels } from "../suite/models/helper-models.js";
import type { Upstream } from "../suite/models/providers.js";
import { layered, resolveProfile } from "../suite/resolve/profile.js";
import { withDeclaration } from "./declaration.js";
import { maskerFor, withVariables } from "./environment.js";
import type { AgentOverride, ImportedSuite } from "./host-env.js";
import { type HostEnv, hostEnvFor, type LoadContext } from "./host-env.js";
import {
  type HostRequirements,
  initialRequirements,
  needsHostToCheck,
  requirementsOf,
  writtenSettings,
} from "./host-requirements.js";
import { asLoadFault, idleResolver, stubbedImportWarning } from "./import-errors.js";
import { configHashOf } from "./provenance.js";
import type { Workspace } from "./workspace.js";

export interface LoadOptions {
  /** The project's root, for a suite that lies in no package. */
  root: string;
  env?: string;
  profile?: string;
  /** An arm's, which is applied over `profile`. */
  armProfile?: string;
  /** `false` refuses the model calls that imports make. */
  mayCall: boolean;
  /** For the calls that imports make. */
  importBudget?: Budget;
  /** `true` is the folder `cassettes` beside each suite. */
  record?: string | true;
  replay?: string | true;
  /** Tools that a model asks for during an import are stubbed. */
  shadow?: boolean;
  /** Another suite runs before it, so it keeps no host. */
  later?: boolean;
  /** Only some attempts will run. */
  partial?: boolean;
  /** Changes the suite as it was written, before it is validated. */
  recast?(suite: Record<string, unknown>): Record<string, unknown>;
  agentOverride?: AgentOverride;
}

export interface LoadedSuite {
  spec: SuiteSpec;
  /** The cases as they are graded without their variants, where `spec` has them with. */
  plainCases?: CaseSpec[];
  /** As they were loaded, before any were chosen. */
  allCases?: CaseSpec[];
  /** The root of the suite's package, and the hosts' working folder. */
  folder: string;
  profile: ProfileSpec;
  env: Variables;
  upstreams: Upstream[];
  cassettes: CassetteStore | undefined;
  /** The edits that the gateway undoes, in an arm of `why`. */
  undo?: Undo;
  /** What the gateway needs to tell whether two requests are the same. */
  callLog: Omit<CallLogOptions, "keepsReplies">;
  masker: Masker;
  scripted: string[];
  configHash: string;
  launcher: Launcher;
  bundle: Bundle | undefined;
  /** The host that loaded the suite, prepared for attempts. Missing once it has been released. */
  firstHost: Host | undefined;
  /** What its imports spent. */
  charges: Charge[];
}

export async function loadSuite(workspace: Workspace, file: string, options: LoadOptions): Promise<LoadedSuite> {
  const { root, env, agentOverride, mayCall } = options;
  const folder = findRoot(dirname(file), isWithin(file, root) ? root : dirname(file));
  const config = await workspace.config(findConfig(folder));
  const given = resolveProfile(config, options.profile);
  const named = options.armProfile === undefined ? given : layered(given, resolveProfile(config, options.armProfile));
  const settings = env === undefined ? named.settings : { ...named.settings, environment: env };
  const profile = { ...named, settings, models: agentOverride?.models ?? named.models };
  const keyless = workspace.usesFleet || (workspace.keyless && !mayCall);
  const loadContext = { workspace, folder, config, profile, masker: maskerFor(config), agentOverride, keyless };
  return new Loader(loadContext, file, options).load();
}

class Loader {
  readonly #loadContext: LoadContext;
  readonly #file: string;
  readonly #options: LoadOptions;
  readonly #charges: Charge[] = [];
  #hostEnv: HostEnv | undefined;
  #cassettes: CassetteStore | undefined;
  /** The last that imported the suite. */
  #host: Host | undefined;

  constructor(loadContext: LoadContext, file: string, options: LoadOptions) {
    this.#loadContext = loadContext;
    this.#file = file;
    this.#options = options;
  }

  async load(): Promise<LoadedSuite> {
    const { workspace, folder, config, profile, masker } = this.#loadContext;
    const { record, replay, agentOverride, later, mayCall } = this.#options;
    try {
      const where = { project: folder, scratch: workspace.hostServer.scratch, masker, ignore: config.replayIgnore };
      if (record ?? replay) {
        this.#cassettes = (await import("./cassettes.js")).openCassettes(this.#file, this.#options, where);
      }
      const loading =
        agentOverride?.load((needs, spec) => this.#import(needs, spec)) ??
        (isYaml(this.#file) ? this.#loadYaml() : this.#loadModule());
      const [written, { hostEnv, bundle, host }] = await loading;
      const { env, upstreams, launcher } = hostEnv;
      const needsKeys = mayCall && !replay && !workspace.usesFleet;
      const { models } = profile;
      const found = await withDeclaration(written, host, { workspace, config, upstreams, needsKeys, models });
      const spec = { ...found, agent: withVariables(found.agent, env, masker) };
      if (asksModels(spec)) (await import("./helper-checks.js")).checkHelperProviders(spec, upstreams, needsKeys);
      if (host) {
        // A Python agent is imported now, when the suite's own settings are known.
        host.router.importShadow = this.#shadowingOf(spec);
        await prepare(host, spec, masker);
      }
      if (later) launcher.close();
      return {
        spec,
        allCases: spec.cases,
        folder,
        profile,
        env,
        upstreams,
        cassettes: this.#cassettes,
        callLog: { ...where, localSecret: () => localSecret(this.#options.root) },
        masker,
        scripted: replay ? [] : upstreams.filter(({ scripted }) => scripted).map(({ name }) => name),
        configHash: configHashOf(found.agent, agentOverride?.cwd ?? folder, bundle, profile),
        launcher,
        bundle,
        firstHost: later ? undefined : host,
        charges: this.#charges,
      };
    } catch (thrown) {
      this.#hostEnv?.launcher.close();
      throw asLoadFault(thrown, "suite", this.#file, masker);
    } finally {
      const warning = this.#host && stubbedImportWarning(this.#host, this.#file);
      if (warning) workspace.warn(warning);
    }
  }

  async #loadYaml(): Promise<[SuiteSpec, Pick<ImportedSuite, "hostEnv"> & Partial<ImportedSuite>]> {
    const { config, profile } = this.#loadContext;
    const { later } = this.#options;
    const source = await readYamlSource(this.#file);
    const fields = isObject(source.value) ? source.value : {};
    // The process boots while the suite is validated, and its secrets are masked in the cases' names.
    await this.#hostEnvFor(initialRequirements(this.#file, fields, config, profile), !later);
    const spec = await this.#resolve(source);
    const needs = requirementsOf(spec, config);
    if (later && !needsHostToCheck(spec, needs)) return [spec, { hostEnv: await this.#hostEnvFor(needs, false) }];
    return [spec, await this.#import(needs, spec)];
  }

  /** The first import goes by the settings that the source spells out. If the suite has others, it is imported again. */
  async #loadModule(): Promise<[SuiteSpec, ImportedSuite]> {
    const { config, profile } = this.#loadContext;
    const guess = initialRequirements(this.#file, await writtenSettings(this.#file), config, profile);
    const first = await this.#import(guess);
    const spec = await this.#resolve(this.#describe(first.host));
    const needs = requirementsOf(spec, config);
    const shadowing = this.#shadowingOf(spec);
    const wasStubbedNeedlessly =
      (first.shadow && !shadowing && this.#charges.length > 0) ||
      [...first.host.router.importSteps.values()].some(
        ({ step, stubbed }) =>
          stubbed !== hasStub(step, shadowing) || ownStub(shadowing?.access, step.name) !== undefined,
      );
    if (canonicalJson(needs) === canonicalJson(guess) && !wasStubbedNeedlessly) return [spec, first];

    first.hostEnv.launcher.stop(first.host);
    const second = await this.#import(needs, spec);
    // Under other variables, or with other answers, it may build other cases.
    const isAsItWas = second.hostEnv === first.hostEnv && !wasStubbedNeedlessly;
    return [isAsItWas ? spec : await this.#resolve(this.#describe(second.host)), second];
  }

  async #hostEnvFor({ hostEnv: needs }: HostRequirements, warm: boolean): Promise<HostEnv> {
    this.#hostEnv = await hostEnvFor(this.#loadContext, needs, this.#hostEnv, this.#cassettes?.variables);
    if (warm && !needs.ownProcess) this.#hostEnv.launcher.warmUp();
    return this.#hostEnv;
  }

  #shadowingOf({ settings, agent }: SuiteSpec): Shadowing | undefined {
    return this.#options.shadow || settings.shadow ? { access: agent.access } : undefined;
  }

  /** `spec` is missing while the suite's own settings are not known. */
  async #import(needs: HostRequirements, spec?: SuiteSpec): Promise<ImportedSuite> {
    const { workspace, folder, config, profile, masker } = this.#loadContext;
    const { mayCall, importBudget: budget = new Budget(undefined) } = this.#options;
    const hostEnv = await this.#hostEnvFor(needs, true);
    const { sources } = needs;
    const bundle = hasCode(sources) ? await compile(sources, folder, workspace.hostServer.scratch) : undefined;
    // Code without the word cannot set the option. Other code is imported with stubs, until its settings are known.
    const mayShadow = (): boolean =>
      Boolean(this.#options.shadow || profile.settings.shadow) ||
      [this.#file, bundle?.file].some((file) => file && readFileSync(file, "utf8").includes("shadow"));
    const shadowing = spec ? this.#shadowingOf(spec) : mayShadow() ? {} : undefined;
    const calls = { env: hostEnv.env, masker, config, charges: this.#charges, cassettes: this.#cassettes, budget };
    const resolver = idleResolver(shadowing, mayCall ? calls : undefined);
    this.#host = hostEnv.launcher.start(bundle?.file, resolver, needs.hostEnv.ownProcess);
    return { hostEnv, bundle, shadow: shadowing !== undefined, host: this.#host };
  }

  async #describe(host: Host): Promise<Source> {
    return { file: this.#file, value: await host.ask({ type: "describe", root: "suite" }) };
  }

  async #resolve(source: Source | Promise<Source>): Promise<SuiteSpec> {
    // The validator loads while the host imports the suite.
    const [{ resolveSuite }, read] = await Promise.all([import("../suite/resolve/suite.js"), source]);
    const { workspace, config, profile, masker } = this.#loadContext;
    const context = { config, profile, mask: masker.text };
    const value = isObject(read.value) ? (this.#options.recast?.(read.value) ?? read.value) : read.value;
    const { suite, warnings } = await resolveSuite({ ...read, value }, context);
    for (const warning of warnings) workspace.warn(warning);
    // A persistent process cannot say which attempt a call belongs to.
    const alone = suite.agent.kind === "command" && suite.agent.persistent && suite.settings.isolation === "shared";
    return alone ? { ...suite, settings: { ...suite.settings, isolation: "exclusive" } } : suite;
  }
}

/** A `recast` that gives the suite this one case. */
export function withOnly(testCase: JsonObject): LoadOptions["recast"] {
  return ({ columns: _, ...form }) => ({ ...form, cases: [testCase] });
}
