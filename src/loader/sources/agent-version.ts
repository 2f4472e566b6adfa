/** What a run's agent is made of, kept beside its journal, so that a resumed run never mixes two agents. */

import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { JournalHeader } from "../../artifact/index.js";
import { JOURNAL_FILE } from "../../artifact/index.js";
import { askGit } from "../../base/git.js";
import { hashOf } from "../../base/hash.js";
import { canonicalJson, parseJson } from "../../base/json.js";
import { findConfig, SUITE_NAME } from "../../suite/files/project.js";
import { isYaml } from "../../suite/files/source.js";
import { isCodeRef } from "../../suite/serialize.js";
import type { LoadedSuite } from "../load-suite.js";
import type { Workspace } from "../workspace.js";
import { checkCodeHashOf } from "./check-code.js";
import { type FileHashes, fileHash, hasHash, projectFiles, writtenSince } from "./file-hashes.js";
import { isOnlyAboutProject } from "./file-kinds.js";

const FILE = "agent.json";

const EMPTY_FILE_HASH = "e69de29bb2d1d643";
/** A run that lasts longer may be killed, and then resumed. */
const SHORT_RUN_MS = 1000;

interface AgentVersion {
  /** Covers the agent's settings and the profile's models. */
  definition: string;
  files: FileHashes;
  /** Covers an agent's own code in a suite or config, whose other parts may change. */
  inlineCode?: string;
  checkCode?: string;
  commit?: string;
}

async function agentVersionOf(suite: LoadedSuite): Promise<AgentVersion> {
  const { folder, bundle } = suite;
  const [files, commit] = await Promise.all([projectFiles(folder), askGit(folder, "rev-parse", "HEAD")]);
  // The bundle may reach beyond the folder, and into a build.
  for (const path of bundle?.inputs.keys() ?? []) {
    const name = relative(folder, path);
    const hash = files[name] ?? (await fileHash(path));
    if (hash) files[name] = hash;
  }
  return { definition: definitionOf(suite), files, commit };
}

/**
 * Saves the agent's version, and returns the function to call when the run ends. Parsing an inline agent takes time, so
 * only a run that may be resumed does it.
 */
export async function saveAgentVersion(
  runFolder: string,
  suite: LoadedSuite,
  checkCode: Promise<string | undefined> | undefined,
): Promise<(mayResume: boolean) => Promise<void>> {
  const version = await agentVersionOf(suite);
  write(runFolder, version);
  const complete = async (): Promise<void> =>
    write(runFolder, { ...(await withInlineCode(version, suite)), checkCode: await checkCode });
  const timer = setTimeout(() => complete().catch(() => {}), SHORT_RUN_MS).unref();
  return async (mayResume) => {
    clearTimeout(timer);
    if (mayResume) await complete();
  };
}

function write(runFolder: string, version: AgentVersion): void {
  try {
    writeFileSync(join(runFolder, FILE), JSON.stringify(version));
  } catch {
    // A full disk is the journal's to report. Without this file, a resumed run goes by the config hash.
  }
}

async function withInlineCode(version: AgentVersion, suite: LoadedSuite): Promise<AgentVersion> {
  const file = inlineFileOf(suite);
  const hash = file && version.files[relative(suite.folder, file)];
  return hash && (await hasHash(file, hash)) ? { ...version, inlineCode: await inlineCodeIn(file, suite) } : version;
}

/** What has changed since the run in `runFolder` began, such as "prompt.txt". */
export async function agentChange(
  runFolder: string,
  { configHash, baselineId, startedAt }: JournalHeader,
  suite: LoadedSuite,
  workspace: Workspace,
): Promise<string | undefined> {
  const saved = join(runFolder, FILE);
  const before = (existsSync(saved) ? parseJson(readFileSync(saved, "utf8")) : undefined) as AgentVersion | undefined;
  if (!before) return configHash === suite.configHash ? undefined : "the suite's code";
  if (before.definition !== definitionOf(suite)) return "the agent's definition";
  // A gate goes on against the baseline as it was scored then.
  if (baselineId && before.checkCode && before.checkCode !== (await checkCodeHashOf(suite, workspace)))
    return "the checks' code";

  const { defines, languageOf, mayUse, dependenciesOf } = await import("./dependencies.js");
  const dependencies = await dependenciesOf(suite, [suite.spec.casesFile ?? []].flat(), workspace);
  const [inline, config] = [inlineFileOf(suite), findConfig(suite.folder)];
  const { files } = await agentVersionOf(suite);
  const lastWrite = statSync(join(runFolder, JOURNAL_FILE)).mtimeMs;
  for (const [name, hash] of Object.entries(before.files)) {
    const path = resolve(suite.folder, name);
    if (files[name] === hash || (await hasHash(path, hash))) continue;
    // An empty file that is gone was a lock or a flag, and no prompt.
    if (hash === EMPTY_FILE_HASH && !existsSync(path)) continue;
    if (path === inline) {
      if (before.inlineCode !== (await inlineCodeIn(path, suite))) return name;
    } else if (path !== config && !defines(dependencies, path)) {
      if (dependencies.code.has(path) && suite.bundle?.inputs.has(path)) return name;
      // Data that changed while the run was going is the agent's own work.
      const isOwnWork =
        !languageOf(path) && (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) <= lastWrite;
      if (!isOwnWork && !isOnlyAboutProject(name) && mayUse(dependencies, path)) return name;
    }
  }

  // These files have no saved hash: they are new, ignored by git, or outside the package.
  const anywhere = { ...dependencies, folders: new Map([[sep, true]]) };
  for (const path of await writtenSince(suite.folder, lastWrite, before.commit)) {
    const name = relative(suite.folder, path);
    const isOther = name in before.files || path === config || SUITE_NAME.test(path) || defines(dependencies, path);
    // A new file in the package's own folder is most often a command's output.
    const isOutput = dirname(name) === "." && statSync(path).birthtimeMs > Date.parse(startedAt);
    if (!isOther && !isOutput && !isOnlyAboutProject(name) && mayUse(anywhere, path)) return name;
  }
  return undefined;
}

/** Secrets are masked in it, since a new key is the commonest reason to resume. */
function definitionOf({ spec, profile, folder, masker }: LoadedSuite): string {
  return hashOf(canonicalJson(masker.value([spec.agent, profile.models, profile.env])).replaceAll(folder, ""));
}

function inlineFileOf({ spec: { agent, file }, folder }: LoadedSuite): string | undefined {
  const holder = agent.name === undefined ? file : findConfig(folder);
  return holder && !isYaml(holder) && agent.kind === "code" && isCodeRef(agent.code) ? holder : undefined;
}

async function inlineCodeIn(file: string, { spec }: LoadedSuite): Promise<string> {
  const text = readFileSync(file, "utf8");
  return hashOf((await import("../../suite/split-source.js")).splitByAgent(file, text, spec.agent.name)?.print ?? text);
}
