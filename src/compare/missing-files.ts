/** An arm may lack files that git ignores, such as a search index, and fail for that alone. */

import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Attempt } from "../artifact/index.js";
import { isWithin } from "../base/files.js";
import { stringifyJson } from "../base/json.js";
import type { LoadedArm, Tree } from "../revision/index.js";

/** As Node and Python word it. */
const NOT_FOUND = /no such file or directory(?:, \w+|:) '([^']+)'/gi;

/**
 * What the attempt did not find and the user has.
 * A file that the other arm has among its sources is part of the change.
 */
export function missingFiles({ reason, output, trace }: Attempt, { tree, suite }: LoadedArm, other: Tree): string[] {
  if (!tree.isCheckout) return [];
  const { agent } = suite.spec;
  const cwd = (agent.kind === "command" && agent.cwd) || tree.mapPath(suite.folder);
  const named = Array.from(stringifyJson([reason, output, trace]).matchAll(NOT_FOUND), ([, path = ""]) =>
    resolve(cwd, path),
  );
  const isSource = (path: string): boolean => [...other.files.keys()].some((file) => isWithin(file, path));
  const missed = named
    .filter((path) => isWithin(path, tree.top))
    .map(tree.original, tree)
    .filter((path) => existsSync(path) && !isSource(path));
  return [...new Set(missed)].map((path) => relative(tree.home, path));
}
