/** The files that a suite is made from. */
import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { isWithin } from "../../base/files.js";
import { compile } from "../../host/index.js";
import { isFile } from "../../suite/files/paths.js";
import { findConfig } from "../../suite/files/project.js";
import { isYaml } from "../../suite/files/source.js";
import type { CommandSpec, SuiteSpec } from "../../suite/manifest.js";
import type { LoadedSuite } from "../load-suite.js";
import type { Workspace } from "../workspace.js";

const SOURCE = /^(py|rb|php|go|rs|java|kt|cs|sh)$/;

export function languageOf(path: string): string | undefined {
  const extension = extname(path).slice(1);
  return /^[cm]?[jt]sx?$/.test(extension) ? "js" : SOURCE.test(extension) ? extension : undefined;
}

export interface SuiteDependencies {
  /** A change to one of these reruns every case. */
  code: Set<string>;
  /** A change to one of these, or in a working folder, shows in the loaded suite itself. */
  definitions: Set<string>;
  workdirs: string[];
  /** Where the files lie that its code may read unseen, and whether below too. */
  folders: Map<string, boolean>;
  /** The languages of the programs that the suite starts. `any` where that cannot be told. */
  languages: Set<string>;
}

export async function dependenciesOf(
  suite: LoadedSuite,
  casesFiles: string[],
  workspace: Workspace,
): Promise<SuiteDependencies> {
  const { spec, folder, bundle, profile } = suite;
  const config = await workspace.config(findConfig(folder));
  const scripts = Object.values({ ...config.providers, ...profile.providers }).flatMap(({ script }) => script ?? []);
  const sources = { config: config.file && !isYaml(config.file) ? config.file : undefined, modules: scripts };
  const shared = (sources.config ?? scripts[0]) && (await compile(sources, folder, workspace.hostServer.scratch));
  const { environment } = spec.settings;
  const envFiles = environment === undefined ? [] : (config.environments[environment]?.envFiles ?? []);

  const folders = new Map<string, boolean>();
  const languages = new Set(spec.agent.kind === "url" ? ["any"] : []);
  const named = commandsOf(spec).flatMap(({ command, cwd }) => {
    const files = command.map((argument) => resolve(cwd ?? folder, argument)).filter(isFile);
    const programs = files.filter(languageOf);
    const first = programs[0] && languageOf(programs[0]);
    languages.add(first && first !== "sh" ? first : "any");
    // What lies around a script elsewhere may be a whole home folder.
    for (const program of programs) folders.set(dirname(program), isWithin(program, folder));
    if (cwd !== undefined) folders.set(cwd, true);
    return files.filter((file) => languageOf(file) || isWithin(file, folder));
  });
  folders.set(folder, true);

  const inputFiles = spec.cases.flatMap(({ files = {} }) => Object.values(files));
  const definitions = withTargets([spec.file, ...casesFiles, ...inputFiles]);
  const bundled = [bundle, shared].flatMap((one) => (one ? [...one.inputs.keys()] : []));
  const code = [...bundled, ...named, ...envFiles, join(folder, ".env"), ...(config.file ? [config.file] : [])];
  return {
    code: new Set([...withTargets(code)].filter((file) => !definitions.has(file))),
    definitions,
    workdirs: [...new Set(spec.cases.flatMap(({ workdir }) => workdir ?? []))],
    folders,
    languages,
  };
}

export function defines({ definitions, workdirs }: SuiteDependencies, path: string): boolean {
  return definitions.has(path) || workdirs.some((workdir) => isWithin(path, workdir));
}

/** Whether its code may import or read a file that it is not seen to. A bundle shows all imports, but no subprocess. */
export function mayUse({ folders, languages, code, definitions }: SuiteDependencies, path: string): boolean {
  if (![...folders].some(([folder, deep]) => (deep ? isWithin(path, folder) : dirname(path) === folder))) return false;
  const language = languageOf(path);
  if (!language || languages.has(language) || languages.has("any")) return true;
  const name = new RegExp(`["'\`/ ]${basename(path).replace(/\W/g, "\\$&")}["'\` ]`);
  return [...code, ...definitions].some(
    (file) => languageOf(file) && isFile(file) && name.test(readFileSync(file, "utf8")),
  );
}

function commandsOf({ agent, setup, teardown, checks, cases }: SuiteSpec): CommandSpec[] {
  const runs = [...checks, ...cases.flatMap((testCase) => testCase.checks ?? [])].map(({ run }) => run);
  return [agent, setup, teardown, ...runs].flatMap((one) => (one && "command" in one ? one : []));
}

/** An editor saves a link's target. */
function withTargets(files: string[]): Set<string> {
  return new Set(files.flatMap((file) => (isFile(file) ? [file, realpathSync(file)] : file)));
}
