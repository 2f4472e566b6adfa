/**
 * A revision has none of the files that git ignores, and an agent that misses its data may fail without a word. So it
 * gets the user's, except those that may carry the change itself. Those it is known to lack, and its failures prove nothing.
 */
import {
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
} from "node:fs";
import { basename, dirname, join, parse, relative, sep } from "node:path";
import { isWithin } from "../../base/files.js";
import { isFile, isFolder } from "../../suite/paths.js";
import { findConfig } from "../../suite/project.js";
import type { LoadedSuite } from "../load.js";
import { languageOf } from "../watch/reach.js";
import type { Workspace } from "../workspace.js";
import type { Aside } from "./aside.js";
import { differencesOf, isOnlyAboutProject } from "./difference.js";
import { asFound } from "./find-agent.js";
import { isPythonEnvironment, isSource, sourcesIn, type Tree } from "./tree.js";

const MOST_COPIED = 512 * 2 ** 20;
const MOST_CODE_IN_DATA = 0.2;
const LARGEST_SEARCHED = 2 ** 20;
const OF_TOOLS =
  /^(\.(idea|vscode|DS_Store|tox|nox|turbo|coverage|nyc_output|eslintcache|\w+_cache|ipynb_checkpoints)|coverage|htmlcov)$|\.(log|tsbuildinfo|egg-info|swp)$/;
const COMPILED = /\.(class|jar|dll|so|dylib|node|wasm|pyc)$/;
const SETTINGS = /\.(ya?ml|toml|json|ini|cfg|env)$/;
const KEY_FOLDER = /^(\.?(secrets?|credentials|keys)|\.(ssh|aws|gnupg|kube))$/i;
/** Not `tokenizer.json` or `token_usage.csv`: what an agent writes through a link reaches the user's own file. */
const KEY_FILE = new RegExp(
  [
    /secret|credential|password|service.?account|adminsdk|^id_(rsa|ecdsa|ed25519)$/,
    /(^|[._-])(token(.?cache)?(\.\w+)?|(api.?|private.?)?keys?(\.(json|txt|ya?ml|toml))?|tokens\.json)$/,
    /^\.(env\..+|envrc|dev\.vars|npmrc|netrc|pgpass|pypirc)$|\.(env|pem|p8|p12|pfx|jks|keystore|tfvars)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
/** A name in a path or in quotes, a setting's value, or an imported module. */
const SPELT =
  /(?<=["'`/])[^"'`/\n]{1,100}(?=["'`/])|(?<=[:=/-] ?)[\w.-]{1,100}(?=\/|$)|(?<=(?:import|from) [\w.]{0,99})\w+/gm;

/** Call it once the tree is built, so that what its build makes is its own. */
export async function shareIgnored(workspace: Workspace, aside: Aside, own: LoadedSuite, tree: Tree): Promise<void> {
  const isWanted = (entry: string): boolean =>
    isWithin(entry, tree.home) &&
    isSource(entry, tree.home) &&
    !OF_TOOLS.test(basename(entry)) &&
    !isPythonEnvironment(entry) &&
    !existsSync(join(entry, "conda-meta")) &&
    existsSync(entry) &&
    !existsSync(tree.twin(entry));
  const ignored = await aside.ignored();
  const { environments } = await workspace.config(findConfig(own.folder));
  const envFiles = Object.values(environments).flatMap((environment) => environment.envFiles);
  const isKey = (file: string): boolean => envFiles.includes(file) || isNamedAsKey(relative(tree.home, file));
  for (const file of tree.files.keys())
    if (isKey(file) && ignored.some((entry) => isWithin(file, entry))) tree.keys.add(file);
  const entries = ignored.filter(isWanted).map(surveyed);
  if (entries.length === 0) return;

  const working = await aside.tree({ kind: "working" }, own);
  const found = asFound(own.spec.agent, own.spec.file, findConfig(own.folder));
  const differences = await differencesOf(workspace, own, { base: tree, variant: working }, found);
  // A changed file that the agent is not known to read itself may reach it through a file that was made from it since.
  const madeAfter = differences.reduce(
    (first, { file, bearing }) => (bearing === "sure" ? first : Math.min(first, changedAt(file))),
    Infinity,
  );
  const names = namesIn(tree, own.folder);
  const isNamed = (path: string): boolean => names.has(basename(path)) || names.has(parse(path).name);
  let room = MOST_COPIED;
  for (const { entry, bytes, newest, files, code } of entries.sort((a, b) => a.bytes - b.bytes)) {
    if (existsSync(tree.twin(entry))) continue;
    // A folder of data may hold a script or two.
    const isBuilt = code.length > files * MOST_CODE_IN_DATA;
    // Data may be found by listing its folder.
    const isUsed = isNamed(entry) || (!isBuilt && dirname(entry) !== tree.home && isNamed(dirname(entry)));
    if (!isBuilt && newest < madeAfter && bytes <= room && give(entry, new Set(code), isKey, tree)) {
      room -= bytes;
      if (isUsed) tree.given.add(entry);
      continue;
    }
    // JavaScript that lacks an import does not load.
    const failsLoudly = isBuilt && code.every((file) => languageOf(file) === "js");
    if (isUsed && !failsLoudly) tree.lacking.add(entry);
  }
}

function surveyed(entry: string): { entry: string; bytes: number; newest: number; files: number; code: string[] } {
  const survey = { entry, bytes: 0, newest: 0, files: 0, code: [] as string[] };
  try {
    for (const file of isFolder(entry) ? sourcesIn(entry) : [entry]) {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (!stats?.isFile()) continue;
      survey.files++;
      survey.bytes += stats.size;
      survey.newest = Math.max(survey.newest, stats.mtimeMs);
      if (isCode(file, stats)) survey.code.push(file);
    }
  } catch {
    // What cannot be read, such as a container's volume, cannot be copied either.
    survey.bytes = Number.MAX_SAFE_INTEGER;
  }
  return survey;
}

function isCode(file: string, { mode }: Stats): boolean {
  return languageOf(file) !== undefined || COMPILED.test(file) || (parse(file).ext === "" && (mode & 0o100) > 0);
}

function isNamedAsKey(path: string): boolean {
  if (languageOf(path) !== undefined) return false;
  const folders = dirname(path).split(sep);
  return KEY_FILE.test(basename(path)) || folders.some((name) => KEY_FOLDER.test(name));
}

/** Nothing tells when a file was removed. */
function changedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** A copy, so that an agent which writes to it leaves the user's alone. A key is linked, and so stays in one place. */
function give(entry: string, code: Set<string>, isKey: (file: string) => boolean, tree: Tree): boolean {
  const twin = tree.twin(entry);
  const filter = (path: string, copy: string): boolean => {
    if (!isKey(path) || !isFile(path)) return !code.has(path) && isSource(path, entry) && !isPythonEnvironment(path);
    symlinkSync(path, copy);
    return false;
  };
  try {
    mkdirSync(dirname(twin), { recursive: true });
    cpSync(entry, twin, { recursive: true, dereference: true, filter, mode: constants.COPYFILE_FICLONE });
    return true;
  } catch {
    rmSync(twin, { recursive: true, force: true });
    return false;
  }
}

/** The names of files and folders that the tree's code or settings may spell. */
function namesIn(tree: Tree, folder: string): Set<string> {
  const isSearched = (file: string): boolean =>
    (languageOf(file) !== undefined || SETTINGS.test(file)) &&
    !isOnlyAboutProject(relative(tree.top, file)) &&
    isFile(file) &&
    statSync(file).size <= LARGEST_SEARCHED;
  const files = [...tree.files.keys(), ...tree.upwardFrom(folder).map((one) => join(one, ".env"))];
  const names = new Set<string>();
  for (const file of files.map(tree.twin, tree).filter(isSearched))
    for (const name of readFileSync(file, "utf8").match(SPELT) ?? []) names.add(name);
  return names;
}
