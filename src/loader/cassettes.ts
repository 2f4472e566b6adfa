import { existsSync } from "node:fs";
import { dirname, join, parse, relative } from "node:path";
import { isWithin } from "../base/files.js";
import { CassetteStore, type CassetteStoreOptions } from "../gateway/index.js";
import { SUITE_EXTENSIONS, suiteStem } from "../suite/files/project.js";

/** A suite's cassettes go by its file's path, since its imports may call a model before its own name is known. */
export function cassetteFolder(file: string, root: string, chosen?: string | true, project = root): string {
  const { dir, name, ext } = parse(file);
  const inProject = relative(isWithin(file, root) ? root : project, dir);
  const hasDuplicate = SUITE_EXTENSIONS.some(
    (other) => `.${other}` !== ext && existsSync(join(dir, `${name}.${other}`)),
  );
  return join(
    typeof chosen === "string" ? join(chosen, inProject) : join(dirname(file), "cassettes"),
    suiteStem(file) + (hasDuplicate ? ext.replace(".", "-") : ""),
  );
}

export function openCassettes(
  file: string,
  {
    record,
    replay,
    root,
    partial = false,
  }: { record?: string | true; replay?: string | true; root: string; partial?: boolean },
  options: Omit<CassetteStoreOptions, "mode" | "folder" | "partial">,
): CassetteStore {
  const folder = cassetteFolder(file, root, record ?? replay, options.project);
  return new CassetteStore({ ...options, mode: record ? "record" : "replay", folder, partial });
}
