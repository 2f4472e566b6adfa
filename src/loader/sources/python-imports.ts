import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { isFile } from "../../suite/files/paths.js";

const PYTHON_IMPORT = /^[ \t]*(from \S+ )?import (\([^)]*\)|.*)/gm;

/** These files, and those of `sources` that they import, directly or not. A module goes by its name alone. */
export function withPythonImports(files: string[], sources: string[]): Set<string> {
  const reached = new Set(files);
  const modules = sources.flatMap((file) =>
    file.endsWith(".py") ? { file, name: basename(file.replace(/(\/__init__)?\.py$/, "")) } : [],
  );
  for (const file of reached) {
    if (!file.endsWith(".py") || !isFile(file)) continue;
    const words = new Set(readFileSync(file, "utf8").match(PYTHON_IMPORT)?.join(" ").split(/\W+/));
    for (const module of modules) if (words.has(module.name)) reached.add(module.file);
  }
  return reached;
}
