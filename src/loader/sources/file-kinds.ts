/** Which of a project's files are sources. */
import { existsSync, readdirSync } from "node:fs";
import { basename, join, sep } from "node:path";

/** Installed, generated or secret: never a difference between two trees. */
const NOT_SOURCE = /^(\.git|\.stillpass|node_modules|__pycache__|\.venv|\.env(\..+)?)$/;

export const PYTHON_LOCK = /^(uv\.lock|poetry\.lock|Pipfile\.lock|pyproject\.toml|requirements[\w.-]*\.txt)$/;
export const PACKAGING =
  /^(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock|tsconfig\.json)$/;
export const FOR_PEOPLE =
  /(^|\/)((README|LICEN[CS]E|CHANGELOG|CONTRIBUTING)[^/]*|\.git\w+)$|(^|\/)(\.github|\.vscode|cassettes)\//i;

/** `path` lies in `top`. */
export function isSource(path: string, top: string): boolean {
  return !path
    .slice(top.length)
    .split(sep)
    .some((name) => NOT_SOURCE.test(name));
}

export const isPythonEnvironment = (folder: string): boolean => existsSync(join(folder, "pyvenv.cfg"));

export function sourcesIn(folder: string): string[] {
  if (isPythonEnvironment(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (NOT_SOURCE.test(entry.name)) return [];
    return entry.isDirectory() ? sourcesIn(path) : entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}

/** Files that tell how a project is built or used, and that no agent reads. */
export function isOnlyAboutProject(path: string): boolean {
  return FOR_PEOPLE.test(path) || PACKAGING.test(basename(path)) || PYTHON_LOCK.test(basename(path));
}
