/** Puts revisions aside, in the command's scratch folder, which goes when the command ends or is killed. */
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { usageError } from "../../base/errors.js";
import { canonicalJson } from "../../base/json.js";
import { messageOf } from "../../base/text.js";
import type { Variables } from "../../base/variables.js";
import { isFile, isFolder } from "../../suite/paths.js";
import { providerVariables } from "../../suite/providers.js";
import type { LoadedSuite } from "../load.js";
import { holderOf, lockRun } from "../lock.js";
import { checkOut, ignoredEntries, workingFiles } from "./git.js";
import { providePackages } from "./packages.js";
import { type ProgramOptions, type Purpose, runProgram } from "./program.js";
import { type Python, providePython } from "./python.js";
import type { TreeSpec } from "./spec.js";
import { isPythonEnvironment, moved, sourcesIn, Tree } from "./tree.js";

export interface AsideOptions {
  scratch: string;
  /** The project's root, and the git repository that holds it. */
  root: string;
  repository: string | undefined;
  /** A shell command that builds a tree, run in its root once its packages are there. */
  prepare?: string;
  signal?: AbortSignal;
  /** Told of what may take a while. */
  onStep?(text: string): void;
}

/** What the steps that install and build work with. */
export interface Furnishing extends Omit<ProgramOptions, "cwd">, Pick<AsideOptions, "onStep"> {
  tree: Tree;
  /** Copies of `tree.home` whose installed packages may serve, the best first. */
  donors: string[];
}

const FOLDER = "trees";
const LEFT_BEHIND = /^(\.git|\.stillpass|node_modules)$/;
const ENV_FILE = /^\.env(\..+)?$/;

export class Aside {
  readonly #options: AsideOptions;
  readonly #folder: string;
  readonly #done = new Map<string, Promise<unknown>>();

  constructor(options: AsideOptions) {
    this.#options = options;
    this.#folder = join(options.scratch, FOLDER);
    sweep(dirname(options.scratch));
    mkdirSync(this.#folder);
    lockRun(this.#folder);
  }

  /** Its files alone. The suite tells which folder of the project a tarball or a folder stands for. */
  async tree(spec: TreeSpec, suite: LoadedSuite): Promise<Tree> {
    const tree = await this.#once([spec], () => this.#unpack(spec, suite, join(this.#folder, String(this.#done.size))));
    const { file } = suite.spec;
    if (isFile(tree.twin(file))) return tree;
    // A suite that is newer than the tree still tells how to call its agent, with the helpers in a folder as new.
    tree.borrow(existsSync(tree.twin(dirname(file))) ? [file] : sourcesIn(dirname(file)));
    return tree;
  }

  /** Gives the tree what git does not hold and the suite's agent needs: packages, `.env` files and a build. */
  async furnish(spec: TreeSpec, suite: LoadedSuite): Promise<Python | undefined> {
    const tree = await this.tree(spec, suite);
    if (!tree.isAside) return undefined;
    const { root, prepare, signal, onStep } = this.#options;
    const donors = spec.kind === "folder" ? [spec.path, tree.home] : [tree.home];
    const furnishing = { tree, donors, env: withoutKeys(suite), signal, onStep };
    await this.#once([spec, suite.folder], () => providePackages(furnishing, suite.folder));
    const python = await providePython(furnishing, suite);
    const folders = new Set([suite.folder, ...Array.from(tree.files.keys(), dirname)]);
    for (const folder of new Set([...folders].flatMap(tree.upwardFrom, tree))) linkEnvFiles(folder, tree.twin(folder));
    if (prepare !== undefined) {
      await this.#once([spec, "prepare"], () => {
        onStep?.(`Running ${prepare}`);
        const cwd = tree.twin(root);
        const purpose: Purpose = { code: "compare.prepare-failed", failure: "--prepare failed" };
        const env = { ...relocated(furnishing.env, tree, python), STILLPASS_WORKING_TREE: root };
        return runProgram(["/bin/sh", "-c", prepare], { cwd, env, signal }, purpose);
      });
    }
    return python;
  }

  /** The user's files and folders that git ignores. */
  ignored(): Promise<string[]> {
    const { repository } = this.#options;
    return this.#once(["ignored"], async () => (repository ? ignoredEntries(repository) : []));
  }

  #once<T>(what: unknown[], work: () => Promise<T>): Promise<T> {
    const key = canonicalJson(what);
    if (!this.#done.has(key)) this.#done.set(key, work());
    return this.#done.get(key) as Promise<T>;
  }

  async #unpack(spec: TreeSpec, suite: LoadedSuite, place: string): Promise<Tree> {
    const { root, repository, signal } = this.#options;
    const project = repository ?? root;
    if (spec.kind === "working")
      return new Tree(project, project, repository ? await workingFiles(repository) : sourcesIn(root));

    signal?.throwIfAborted();
    // Named as the user's folder is, for what goes by that name.
    let top = join(place, basename(project));
    mkdirSync(top, { recursive: true });
    if (spec.kind === "commit") {
      await checkOut(project, spec.commit, top, signal);
      return new Tree(project, top, sourcesIn(top));
    }
    if (spec.kind === "folder") {
      const filter = (path: string): boolean => !LEFT_BEHIND.test(basename(path)) && !isPythonEnvironment(path);
      try {
        cpSync(spec.path, top, { recursive: true, verbatimSymlinks: true, filter });
      } catch (thrown) {
        throw usageError("compare.no-draft", `The folder ${spec.path} cannot be copied: ${messageOf(thrown)}.`);
      }
    } else {
      const purpose: Purpose = { code: "compare.bad-tarball", failure: `${spec.path} cannot be unpacked` };
      await runProgram(["tar", "-xf", spec.path, "--no-same-owner"], { cwd: top, signal }, purpose);
      const [only, another] = readdirSync(top);
      // npm and GitHub wrap a tarball's files in one folder.
      if (only && !another && !existsSync(join(project, only)) && lstatSync(join(top, only)).isDirectory())
        top = join(top, only);
    }
    const homes = new Tree(project, project, []).upwardFrom(suite.folder);
    const home = homes.findLast((one) => isFile(moved(suite.spec.file, one, top))) ?? root;
    return new Tree(home, top, sourcesIn(top));
  }
}

const PLACES = ["PATH", "PYTHONPATH", "NODE_PATH", "PWD", "INIT_CWD"];

/** The variables with which programs find the tree's code, where they would find the user's. */
export function relocated(env: Variables, tree: Tree, python: Python | undefined): Variables {
  const lists = PLACES.map((name) => {
    const folders = env[name]?.split(":").map((folder) => {
      const twin = tree.twin(folder);
      // A folder of tools that git ignores is still needed.
      return name === "PATH" && !existsSync(twin) ? folder : twin;
    });
    return [name, [name === "PATH" && python ? [python.bin] : [], folders ?? []].flat().join(":") || undefined];
  });
  return { ...env, ...Object.fromEntries(lists), ...python?.variables };
}

/** Installs and builds need the user's registry settings, and no provider's key. */
function withoutKeys({ upstreams }: LoadedSuite): Variables {
  const hidden = new Set([...providerVariables({}), ...upstreams.flatMap(({ keyEnvs }) => keyEnvs)]);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !hidden.has(name)));
}

/** An agent that reads `.env` by itself gets the same one in both arms. It is linked, so no key is copied. */
function linkEnvFiles(folder: string, twin: string): void {
  if (!isFolder(folder) || !isFolder(twin)) return;
  for (const name of readdirSync(folder)) {
    if (!ENV_FILE.test(name) || !isFile(join(folder, name))) continue;
    rmSync(join(twin, name), { force: true, recursive: true });
    symlinkSync(join(folder, name), join(twin, name));
  }
}

/** Removes the trees of commands that were killed together with their janitor, as by a power cut. */
function sweep(temporary: string): void {
  for (const name of readdirSync(temporary).filter((name) => name.startsWith("stillpass-"))) {
    const trees = join(temporary, name, FOLDER);
    try {
      const isOfThisMachine = readFileSync(join(trees, "lock"), "utf8").endsWith(` ${hostname()}`);
      if (isOfThisMachine && holderOf(trees) === undefined) rmSync(dirname(trees), { recursive: true, force: true });
    } catch {
      // It holds no trees, or is another user's.
    }
  }
}
