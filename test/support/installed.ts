import { cpSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { project } from "./project.js";

/** A temporary project that starts as a copy of `source`, with the `node_modules` and `.venv` of `installed`. */
export function installedProject(source: string, installed: string, ...args: Parameters<typeof project>) {
  const made = project(...args);
  cpSync(source, made.dir, { recursive: true });
  for (const name of ["node_modules", ".venv"]) symlinkSync(resolve(installed, name), join(made.dir, name));
  return made;
}
