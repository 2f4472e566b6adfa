/** A case's grading hash holds a check's own text. This covers what that text imports or closes over, and the files that it names. */

import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { hashOf } from "../../base/hash.js";
import { stringifyJson } from "../../base/json.js";
import { compile } from "../../host/index.js";
import { isFile } from "../../suite/files/paths.js";
import type { CaseSpec, CheckSpec, CommandSpec, SuiteSpec } from "../../suite/manifest.js";
import type { LoadedSuite } from "../load-suite.js";
import type { Workspace } from "../workspace.js";
import { projectFiles } from "./file-hashes.js";
import { withPythonImports } from "./python-imports.js";

/** By the cases as they were loaded, so that a suite is parsed once. */
const known = new WeakMap<CaseSpec[], Promise<string | undefined>>();

const isCode = ({ run }: CheckSpec): boolean => !("judge" in run || "measure" in run);
const holdsCode = (part: unknown): boolean => stringifyJson(part ?? null).includes('"$code"');

export function isGradedByCode(spec: SuiteSpec, { checks = [], expect }: CaseSpec): boolean {
  return spec.checks.some(isCode) || checks.some(isCode) || holdsCode(expect);
}

/** `undefined` when no code grades, or when that code cannot be read, which the run itself then reports. */
export function checkCodeHashOf(suite: LoadedSuite, workspace: Workspace): Promise<string | undefined> {
  const cases = suite.allCases ?? suite.spec.cases;
  if (!known.has(cases))
    known.set(
      cases,
      hashCheckCode(suite, workspace).catch(() => undefined),
    );
  return known.get(cases) as Promise<string | undefined>;
}

async function hashCheckCode(
  { spec: chosen, folder, allCases = chosen.cases }: LoadedSuite,
  workspace: Workspace,
): Promise<string | undefined> {
  // A run of some cases has the hash of the whole suite.
  const spec = { ...chosen, cases: allCases };
  if (!spec.cases.some((one) => isGradedByCode(spec, one))) return undefined;
  const runs = [...spec.checks, ...spec.cases.flatMap(({ checks = [] }) => checks)]
    .filter(isCode)
    .map(({ run }) => run);
  const files = await projectFiles(folder);
  const scripts = runs.flatMap((run) => ("command" in run ? scriptsOf(run, folder) : []));
  const imported = runs.flatMap((run) => ("module" in run ? run.module : []));
  const modules = [...new Set([...imported, ...scripts.filter((path) => /\.[cm]?[jt]s$/.test(path))])];
  const texts: string[] = [];

  let rest: string | undefined;
  if (holdsCode(runs) || spec.cases.some(({ expect }) => holdsCode(expect))) {
    const { splitByAgent } = await import("../../suite/split-source.js");
    const text = readFileSync(spec.file, "utf8");
    const casesHoldCode = spec.cases.some(({ checks, expect }) => holdsCode([checks, expect]));
    const sides = splitByAgent(spec.file, text, undefined, casesHoldCode ? ["checks", "cases"] : ["checks"]);
    rest = sides?.agent ?? text;
    texts.push(sides?.print ?? text);
  }
  const sources = withPythonImports(
    scripts,
    Object.keys(files).map((name) => join(folder, name)),
  );
  if (rest !== undefined || modules.length > 0) {
    const own = rest === undefined ? {} : { suite: spec.file, texts: { [spec.file]: rest } };
    const { inputs } = await compile({ ...own, modules }, folder, workspace.hostServer.scratch);
    for (const file of inputs.keys()) if (file !== spec.file) sources.add(file);
  }
  for (const file of sources) texts.push(readFileSync(file, "utf8"));

  const words = new Set(texts.flatMap((text) => text.match(/[\w.-]+\.\w+/g) ?? []));
  const data = Object.entries(files).filter(([name]) => words.has(basename(name)) && !/\.[cm]?[jt]s$/.test(name));
  return hashOf([...texts.map((text) => hashOf(text)), ...data.map(([, hash]) => hash)].sort());
}

/** The files that a command names, with the module of `python -m`. */
function scriptsOf({ command, cwd }: CommandSpec, folder: string): string[] {
  const named = command.flatMap((word, at) => (command[at - 1] === "-m" ? `${word.replaceAll(".", "/")}.py` : word));
  return named.map((name) => resolve(cwd ?? folder, name)).filter((path) => /\.\w+$/.test(path) && isFile(path));
}
