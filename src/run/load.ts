/** Loads a suite, in a host that can go on to run its attempts. */
import { readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { canonicalJson, isObject } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import { overlay, type Variables } from "../base/variables.js";
import { Budget } from "../gateway/budget.js";
import type { Shelf } from "../gateway/cassette/shelf.js";
import type { Charge } from "../gateway/meter.js";
import { type Bundle, compile, hasCode } from "../host/compile.js";
import type { Host } from "../host/host.js";
import type { Launcher } from "../host/launcher.js";
import { prepare } from "../host/pool.js";
import { asksModels } from "../suite/helper-models.js";
import { writtenText } from "../suite/locate.js";
import type { CaseSpec, ConfigSpec, ProfileSpec, SuiteSpec } from "../suite/manifest.js";
import { resolveProfile } from "../suite/profile.js";
import { findConfig, findRoot } from "../suite/project.js";
import { resolveUpstreams, type Upstream } from "../suite/providers.js";
import { isYaml, readYamlSource, type Source } from "../suite/source.js";
import type { Provider } from "../suite/types.js";
import { withDeclaration } from "./declaration.js";
import {
  maskerFor,
  maskSecrets,
  variablesFor,
  withRecordedVariables,
  withStandInKeys,
  withVariables,
} from "./environment.js";
import { guessNeeds, type Needs, needsOf } from "./needs.js";
import { configHashOf } from "./provenance.js";
import { asLoadFault, idleOccupancy, type Workspace } from "./workspace.js";

export interface LoadOptions {
  /** The project's root, for a suite that lies in no package. */
  root: string;
  env?: string;
  profile?: string;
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
  graft?: Graft;
}

/** Gives a suite that is loaded already another agent, which may live in another copy of the project. */
export interface Graft {
  /** Where hosts run. */
  cwd: string;
  relocate(env: Variables): Variables;
  /** In place of the profile's. */
  models?: Record<string, string>;
  /** Returns the suite, and the host that is to run it. */
  load(start: (needs: Needs) => Promise<Imported>): Promise<[SuiteSpec, Imported]>;
}

export interface LoadedSuite {
  spec: SuiteSpec;
  /** The cases as they are graded without their variants, where `spec` has them with. */
  plainCases?: CaseSpec[];
  /** The root of the suite's package, and the hosts' working folder. */
  folder: string;
  profile: ProfileSpec;
  env: Variables;
  upstreams: Upstream[];
  shelf: Shelf | undefined;
  masker: Masker;
  scripted: string[];
  configHash: string;
  launcher: Launcher;
  bundle: Bundle | undefined;
  /** Prepared for attempts. Missing once it has been let go. */
  firstHost: Host | undefined;
  /** What its imports spent. */
  charges: Charge[];
}

/** The variables and the process that hosts start in. */
interface Site {
  needs: Needs["site"];
  env: Variables;
  upstreams: Upstream[];
  launcher: Launcher;
}

/** A host that is importing the user's code. */
export interface Imported {
  site: Site;
  bundle: Bundle | undefined;
  host: Host;
  /** Tools that a model asks for during the import are stubbed. */
  shadow: boolean;
}

const MAY_SHADOW = /(?<![\w-])shadow\b(?!-|["']?\s*:\s*false\b)/;

const same = (one: unknown, other: unknown): boolean => canonicalJson(one) === canonicalJson(other);

export async function loadSuite(workspace: Workspace, file: string, options: LoadOptions): Promise<LoadedSuite> {
  const outside = relative(options.root, file).startsWith("..");
  const folder = findRoot(dirname(file), outside ? dirname(file) : options.root);
  return new Loader(workspace, file, folder, await workspace.config(findConfig(folder)), options).load();
}

class Loader {
  readonly #workspace: Workspace;
  readonly #file: string;
  readonly #folder: string;
  readonly #config: ConfigSpec;
  readonly #options: LoadOptions;
  readonly #profile: ProfileSpec;
  readonly #providers: Record<string, Provider>;
  readonly #masker: Masker;
  readonly #charges: Charge[] = [];
  /** With a fleet only the workers need keys, and a mere check of the suite needs none. */
  readonly #keyless: boolean;
  #site: Site | undefined;
  #shelf: Shelf | undefined;

  constructor(workspace: Workspace, file: string, folder: string, config: ConfigSpec, options: LoadOptions) {
    const named = resolveProfile(config, options.profile);
    const profile = { ...named, models: options.graft?.models ?? named.models };
    this.#workspace = workspace;
    this.#file = file;
    this.#folder = folder;
    this.#config = config;
    this.#options = options;
    this.#profile =
      options.env === undefined ? profile : { ...profile, settings: { ...profile.settings, environment: options.env } };
    this.#providers = { ...config.providers, ...profile.providers };
    this.#masker = maskerFor(config);
    this.#keyless = workspace.fleet !== undefined || (workspace.keyless && !options.mayCall);
  }

  async load(): Promise<LoadedSuite> {
    const [folder, profile, masker] = [this.#folder, this.#profile, this.#masker];
    try {
      const { record, replay, graft, later } = this.#options;
      if (record ?? replay) {
        const where = { project: folder, scratch: this.#workspace.switchboard.scratch };
        this.#shelf = (await import("./cassettes.js")).openShelf(this.#file, this.#options, {
          ...where,
          masker,
          ignore: this.#config.replayIgnore,
        });
      }
      const loading =
        graft?.load((needs) => this.#import(needs)) ?? (isYaml(this.#file) ? this.#loadYaml() : this.#loadModule());
      const [written, { site, bundle, host }] = await loading;
      const [workspace, config, needsKeys] = [
        this.#workspace,
        this.#config,
        this.#options.mayCall && !replay && !this.#workspace.fleet,
      ];
      const found = await withDeclaration(written, host, { workspace, config, upstreams: site.upstreams, needsKeys });
      const spec = { ...found, agent: withVariables(found.agent, site.env, masker) };
      if (asksModels(spec)) (await import("./helper-checks.js")).checkHelperProviders(spec, site.upstreams, needsKeys);
      if (host) await prepare(host, spec, masker);
      if (later) site.launcher.close();
      return {
        spec,
        folder,
        profile,
        env: site.env,
        upstreams: site.upstreams,
        shelf: this.#shelf,
        masker,
        scripted: replay ? [] : site.upstreams.filter(({ scripted }) => scripted).map(({ name }) => name),
        configHash: configHashOf(found.agent, graft?.cwd ?? folder, bundle, profile),
        launcher: site.launcher,
        bundle,
        firstHost: later ? undefined : host,
        charges: this.#charges,
      };
    } catch (thrown) {
      this.#site?.launcher.close();
      throw asLoadFault(thrown, "suite", this.#file, masker);
    }
  }

  async #loadYaml(): Promise<[SuiteSpec, Pick<Imported, "site"> & Partial<Imported>]> {
    const source = await readYamlSource(this.#file);
    const fields = isObject(source.value) ? source.value : {};
    // The process boots while the suite is validated, and its secrets are masked in the cases' names.
    const { later } = this.#options;
    await this.#siteFor(guessNeeds(this.#file, (field) => fields[field], this.#config, this.#profile).site, !later);
    const spec = await this.#resolve(source);
    const needs = needsOf(spec, this.#config);
    const callables = [spec.agent, spec.setup, spec.teardown, ...spec.checks.map(({ run }) => run)];
    const importsPython = callables.some((one) => one && "pythonFunction" in one);
    if (later && spec.agent.kind === "command" && !importsPython && !hasCode(needs.sources))
      return [spec, { site: await this.#siteFor(needs.site, false) }];
    return [spec, await this.#import(needs, spec.settings.shadow === true)];
  }

  /** The first import works on a guess. If the suite turns out to need something else, it is imported once more. */
  async #loadModule(): Promise<[SuiteSpec, Imported]> {
    const text = readFileSync(this.#file, "utf8");
    const guess = guessNeeds(this.#file, (field) => writtenText(text, field), this.#config, this.#profile);
    const first = await this.#import(guess);
    const spec = await this.#resolve(this.#describe(first.host));
    const needs = needsOf(spec, this.#config);
    const shadows = spec.settings.shadow === true;
    const stubbedInVain = first.shadow && !shadows && !this.#options.shadow && this.#charges.length > 0;
    if (same(needs, guess) && !stubbedInVain) return [spec, first];

    first.site.launcher.stop(first.host);
    const second = await this.#import(needs, shadows);
    // Under other variables, it may build other cases.
    return [second.site === first.site ? spec : await this.#resolve(this.#describe(second.host)), second];
  }

  /** Keeps the present site if it meets the needs, and else replaces it. */
  async #siteFor(needs: Needs["site"], warm = true): Promise<Site> {
    if (!this.#site || !same(this.#site.needs, needs)) {
      this.#site?.launcher.close();
      this.#site = await this.#newSite(needs);
    }
    if (warm && !needs.ownProcess) this.#site.launcher.warmUp();
    return this.#site;
  }

  async #newSite(needs: Needs["site"]): Promise<Site> {
    const [cwd, providers] = [this.#folder, this.#providers];
    const chosen = variablesFor(cwd, this.#config, providers, needs.environment);
    const given = overlay(overlay(chosen, this.#profile.env), needs.agentEnv);
    const env = this.#keyless
      ? withStandInKeys(given, providers)
      : withRecordedVariables(given, this.#shelf?.variables);
    const upstreams = resolveUpstreams(providers, env, await this.#workspace.scriptUrls(providers, cwd, env));
    maskSecrets(this.#masker, cwd, env, this.#config, upstreams);
    const { graft } = this.#options;
    const launcher = this.#workspace.launcher(
      { cwd: graft?.cwd ?? cwd, env: graft?.relocate(env) ?? env, upstreams: needs.observed ? upstreams : undefined },
      this.#masker,
    );
    return { needs, env, upstreams, launcher };
  }

  /** `suiteShadows` is missing while the suite's own setting is not known. */
  async #import({ site: needs, sources }: Needs, suiteShadows?: boolean): Promise<Imported> {
    const site = await this.#siteFor(needs);
    const bundle = hasCode(sources)
      ? await compile(sources, this.#folder, this.#workspace.switchboard.scratch)
      : undefined;
    const shadow =
      Boolean(this.#options.shadow || this.#profile.settings.shadow) ||
      (suiteShadows ?? [this.#file, bundle?.file].some((file) => file && MAY_SHADOW.test(readFileSync(file, "utf8"))));
    const calls = {
      env: site.env,
      masker: this.#masker,
      config: this.#config,
      charges: this.#charges,
      shelf: this.#shelf,
      budget: this.#options.importBudget ?? new Budget(undefined),
      shadow,
    };
    const occupancy = idleOccupancy(this.#options.mayCall ? calls : undefined);
    return { site, bundle, shadow, host: site.launcher.start(bundle?.file, occupancy, needs.ownProcess) };
  }

  async #describe(host: Host): Promise<Source> {
    return { file: this.#file, value: await host.ask({ type: "describe", root: "suite" }) };
  }

  async #resolve(source: Source | Promise<Source>): Promise<SuiteSpec> {
    // The validator loads while the host imports the suite.
    const [{ resolveSuite }, read] = await Promise.all([import("../suite/resolve.js"), source]);
    const context = { config: this.#config, profile: this.#profile, mask: this.#masker.text };
    const value = isObject(read.value) ? (this.#options.recast?.(read.value) ?? read.value) : read.value;
    const { suite, warnings } = await resolveSuite({ ...read, value }, context);
    for (const warning of warnings) this.#workspace.warn(warning);
    // A persistent process cannot say which attempt a call belongs to.
    const alone = suite.agent.kind === "command" && suite.agent.persistent && suite.settings.isolation === "shared";
    return alone ? { ...suite, settings: { ...suite.settings, isolation: "exclusive" } } : suite;
  }
}
