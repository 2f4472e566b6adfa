/** A case's grading hash holds a check's own text. This covers what that text imports or closes over. */

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { hashOf } from "../../base/hash.js";
import { stringifyJson } from "../../base/json.js";
import { compile } from "../../host/compile.js";
import { isFile } from "../../suite/files/paths.js";
import type { CaseSpec, CheckSpec, SuiteSpec } from "../../suite/manifest.js";
import type { LoadedSuite } from "../load-suite.js";
import type { Workspace } from "../workspace.js";
import { projectFiles } from "./project-files.js";
import { withPythonImports } from "./python-imports.js";

/** By the cases as they were loaded, so that a suite is parsed once. */
const known = new WeakMap<CaseSpec[], Promise<string | undefined>>();

const isCode = ({ run }: CheckSpec): boolean => !("judge" in run);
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
  const modules = [...new Set(runs.flatMap((run) => ("module" in run ? run.module : [])))];
  const named = runs.flatMap((run) =>
    "command" in run ? run.command.map((one) => resolve(run.cwd ?? folder, one)) : [],
  );
  const hashes: string[] = [];

  let rest: string | undefined;
  if (holdsCode(runs) || spec.cases.some(({ expect }) => holdsCode(expect))) {
    const { splitByAgent } = await import("./split-source.js");
    const text = readFileSync(spec.file, "utf8");
    const casesHoldCode = spec.cases.some(({ checks, expect }) => holdsCode([checks, expect]));
    const sides = splitByAgent(spec.file, text, undefined, casesHoldCode ? ["checks", "cases"] : ["checks"]);
    rest = sides?.agent ?? text;
    hashes.push(hashOf(sides?.print ?? text));
  }
  if (rest !== undefined || modules.length > 0) {
    const own = rest === undefined ? {} : { suite: spec.file, texts: { [spec.file]: rest } };
    const { inputs } = await compile({ ...own, modules }, folder, workspace.hostServer.scratch);
    for (const [file, hash] of inputs) if (file !== spec.file) hashes.push(hash);
  }

  let scripts: Iterable<string> = [...new Set(named)].filter((path) => /\.\w+$/.test(path) && isFile(path));
  if (named.some((path) => path.endsWith(".py"))) {
    const sources = Object.keys(await projectFiles(folder)).map((name) => join(folder, name));
    scripts = withPythonImports([...scripts], sources);
  }
  for (const script of scripts) hashes.push(hashOf(readFileSync(script, "utf8")));
  return hashOf(hashes.sort());
}
