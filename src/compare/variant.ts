/** From `--base` and `--variant` to what each arm runs. */
import { realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import { usageError } from "../base/errors.js";
import type { ArmSpec, TreeSpec } from "../revision/index.js";
import { commitOf } from "../revision/index.js";
import type { ByArm } from "../stats/compare/types.js";
import { isFile, isFolder } from "../suite/files/paths.js";

export interface NamedArm extends ArmSpec {
  /** What it is, in a few words. */
  label: string;
}

interface RepositoryLocation {
  cwd: string;
  root: string;
  repository: string | undefined;
}

export const WORKING_TREE: NamedArm = { tree: { kind: "working" }, label: "the working tree" };

const ALTERATIONS: Record<string, (name: string) => Omit<NamedArm, "tree">> = {
  model: (model) => ({ model, label: `with the model ${model}` }),
  "withhold-tool": (name) => ({ alteration: { withholdTool: name }, label: `without the tool ${name}` }),
  "withhold-skill": (name) => ({ alteration: { withholdSkill: name }, label: `without the skill ${name}` }),
  "inline-delegate": (name) => ({ alteration: { inlineDelegate: name }, label: `with ${name} folded in` }),
};
const KINDS = ["draft", "revision", ...Object.keys(ALTERATIONS)];
const FORMS =
  "It takes draft, draft=<folder>, revision=<git ref or tarball>, model=<name>, withhold-tool=<name>, withhold-skill=<name> or inline-delegate=<name>.";
const TARBALL = /\.(tar|tgz|tar\.\w+)$/i;

export async function armsOf(variant: string, base: string, where: RepositoryLocation): Promise<ByArm<NamedArm>> {
  const [kind = "", value] = variant.split(/=(.*)/s).map((part) => part.trim());
  if (!KINDS.includes(kind) || value === "" || (value === undefined && kind !== "draft")) {
    throw usageError("usage.option-value", `--variant cannot be "${variant}".`, { hint: FORMS });
  }
  const baseArm = base === "draft" ? WORKING_TREE : await revision(base, "--base", where);
  if (value === undefined) return { base: baseArm, variant: WORKING_TREE };
  if (kind === "draft") return { base: baseArm, variant: draft(value, where) };
  if (kind === "revision") return { base: baseArm, variant: await revision(value, "--variant", where) };
  return { base: baseArm, variant: { tree: baseArm.tree, ...ALTERATIONS[kind]?.(value) } as NamedArm };
}

function draft(folder: string, { cwd, root, repository }: RepositoryLocation): NamedArm {
  const path = resolve(cwd, folder);
  if (!isFolder(path)) throw usageError("compare.no-draft", `--variant names ${path}, but there is no such folder.`);
  const tree: TreeSpec = { kind: "folder", path: realpathSync(path) };
  return [root, repository].includes(tree.path) ? WORKING_TREE : { tree, label: `the folder ${folder}` };
}

async function revision(name: string, option: string, { cwd, repository }: RepositoryLocation): Promise<NamedArm> {
  const path = resolve(cwd, name);
  if (TARBALL.test(name) && isFile(path)) return { tree: { kind: "tarball", path }, label: basename(path) };
  if (repository === undefined && !TARBALL.test(name)) {
    throw usageError("compare.no-repository", `${option} is the git ref ${name}, but ${cwd} is in no git repository.`, {
      hint: "Commit the released agent first, or give --base a tarball, or draft for the files as they are.",
    });
  }
  const commit = repository && (await commitOf(repository, name));
  if (commit) return { tree: { kind: "commit", commit }, label: commit.startsWith(name) ? name.slice(0, 12) : name };
  const hint =
    name === "HEAD"
      ? "Commit the released agent first."
      : isFolder(path)
        ? `A folder is compared with --variant draft=${name}.`
        : "A shallow clone may have to fetch it first.";
  throw usageError("compare.unknown-revision", `${option} names "${name}", which is no commit and no tarball.`, {
    hint,
  });
}
